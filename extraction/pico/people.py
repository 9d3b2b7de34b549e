"""Phrases that say who: "222 postmenopausal women aged 45 years or older without diabetes"."""

from collections.abc import Iterator

from extraction.pico.words import Span, Words, word_class

_MOST_WORDS_BEFORE = 20
_MOST_WORDS_AFTER = 90
_RELATIVE = frozenset(
    {"who", "that", "which", "whom", "whose", "and", "or", "but", "not", "had", "have", "has", "been", "may"}
)
_PURPOSE_OR_AGENT = frozenset(
    {"because", "although", "however", "whereas", "we", "they", "there", "it", "unless", "if", "when", "about"}
)
# These open a pair: "overweight or obese adults".
_PAIRED = frozenset({"male", "female", "mild", "moderate", "overweight", "healthy", "asymptomatic", "young", "adult"})
_TO_GOES_ON = frozenset({"those", "<", ">", "≤", "≥"})
_NEVER_LAST = frozenset({",", "(", "[", "-", "–", "—", "randomly"})


def people_phrases(words: Words, stop: frozenset[str] = frozenset()) -> Iterator[Span]:
    """Only those that say something of the people. A word in `stop` ends a phrase, as a verb does."""
    lower, done = words.lower, 0
    heads, bare = word_class("people"), word_class("people", "any_people")
    for index, word in enumerate(lower):
        if index < done or word not in heads or not _is_head(words, index):
            continue
        start, end = _start(words, index, done, stop), _end(words, index + 1, stop)
        if not start and _opens_description(words, index):  # "Eligible participants were aged 65 years or older"
            start = index + 2
            end = _end(words, start, stop, described=True)
        end = max(end, _until_enrolled(words, start, end))
        if any(word not in bare for word in lower[start:end]) or word not in word_class("anyone"):
            yield start, end
            done = end


def is_number(word: str) -> bool:
    return word[:1].isdigit() or word.partition("-")[0] in word_class("number")


def _opens_description(words: Words, head: int) -> bool:
    lower = words.lower
    is_anyone = word_class("anyone", "any_people").issuperset(lower[: head + 1])
    is_described = lower[head + 2] in ("aged", "those") or not word_class("people").isdisjoint(
        lower[head + 2 : head + 8]
    )
    is_action = lower[head + 2] in word_class("verb", "enrolled") or lower[head + 3] in word_class("enrolled")
    return is_anyone and lower[head + 1] in ("were", "are") and is_described and not is_action


def _until_enrolled(words: Words, start: int, end: int) -> int:
    """The whole subject of "were enrolled" says who, however it is built."""
    lower = words.lower
    if start and lower[start - 1] not in (",", ":"):
        return end
    for index in range(end, min(len(words.printed), end + _MOST_WORDS_AFTER)):
        if lower[index] in (";", ":") and not words.depths[index]:
            break
        if lower[index] in ("were", "are", "be") and lower[index + 1] in word_class("enrolled"):
            if lower[index - 1] in _RELATIVE or (lower[end] in word_class("auxiliary", "verb") and index > end + 1):
                break
            return index - (lower[index - 1] in (",", "will"))
    return end


def _is_head(words: Words, index: int) -> bool:
    """Not so in "adult patients" or "patient satisfaction"."""
    word, following = words.lower[index : index + 2]
    if word in word_class("singular_people"):
        return following in ("with", "who", "without", "presenting", "aged", "using", "taking")
    if word in ("teeth", "hips", "knees", "eyes") and following == "of":
        return False
    return following not in word_class("people") and following not in ("'", "’") and not words.depths[index]


def _start(words: Words, head: int, earliest: int, stop: frozenset[str]) -> int:
    lower, start = words.lower, head
    closed = word_class("auxiliary", "verb", "preposition", "determiner", "pronoun", "conjunction")
    while start > max(earliest, head - _MOST_WORDS_BEFORE):
        word, before = lower[start - 1], lower[start - 2]
        joins = word in ("and", "or", "to", ",") and before.isalpha() and before not in closed
        if (
            joins
            and start - 2 >= earliest
            and (before in word_class("people", "number") or before in _PAIRED or before.endswith("ant"))
        ):
            start -= 2
        elif (word[0].isalnum() and word not in closed and word not in stop) or words.depths[start - 1]:
            start -= 1
        else:
            break
    # What stands before a count is no part of the phrase: "the trial recruits 40 adults".
    if count := next((index for index in range(start, head) if is_number(lower[index]) and index > start), None):
        start = count if lower[count - 1].endswith(("ed", "ly")) and not is_number(lower[count - 1]) else start
    return start - 3 if lower[max(start - 3, 0) : start] == ["a", "total", "of"] else max(start, earliest)


def _end(words: Words, after_head: int, stop: frozenset[str], described: bool = False) -> int:
    lower, end = words.lower, after_head
    while lower[end] in ("and", "or") and lower[end + 1] in word_class("people"):
        end += 2
    if not described and not _description_follows(lower, end, any_participle=not stop):
        return end
    shortest, last = end, min(len(words.printed), end + _MOST_WORDS_AFTER)
    awaits_verb = False  # "whose pressure was", "who had diabetes and whose"
    while end < last:
        if awaits_verb and lower[end] in word_class("auxiliary"):
            awaits_verb = False
        elif not words.depths[end] and _ends_here(words, end, stop):
            break
        awaits_verb = awaits_verb or lower[end] in ("whose", "whom")
        end += 1
    dangling = word_class("preposition", "determiner", "pronoun", "conjunction", "auxiliary") - {"over", "under"}
    while end > shortest and (lower[end - 1] in dangling or lower[end - 1] in _NEVER_LAST):
        end -= 1
    return end


def _description_follows(lower: list[str], index: int, any_participle: bool) -> bool:
    word = lower[index + (lower[index] == ",")]
    if word[:1].isdigit() or word == "mean":
        return True
    if lower[index] == ",":
        return word in ("aged", "age", "with", "who", "both", "all")
    is_participle = word.endswith(("ed", "ing")) and word not in word_class("verb")
    return word in word_class("describes") or (any_participle and is_participle)


def _ends_here(words: Words, index: int, stop: frozenset[str]) -> bool:
    before, word, after = words.lower[index - 1 : index + 2]
    if word == ":" and "following" in words.lower[max(index - 4, 0) : index]:
        return False
    if word in (":", ";", "?") or word in _PURPOSE_OR_AGENT or _is_full_stop(words, index):
        return True
    if word == "to":  # "to prevent stroke", but not "mild to moderate" or "admitted to hospital"
        return (
            before not in word_class("takes_to")
            and not before[-1].isdigit()
            and not is_number(after)
            and after not in _TO_GOES_ON
        )
    if word == ",":
        return (
            after in stop
            or (bool(stop) and after.endswith(("ly", "ing")) and after != "including")
            or after in ("the", "in", "using", "as", "at", "to", "for", "by", "based", "which")
        )
    if word in word_class("auxiliary"):
        in_clause = before in _RELATIVE or before.endswith("ly") or before in ("to", "of", "already", "also", "still")
        return not in_clause or after in word_class("enrolled")
    if (word == "from" and after.endswith("ing")) or (word == "using" and bool(stop)):
        return before != "suffering"
    if word == "following" or (word in ("in", "of") and after in ("a", "an", "this") and _names_a_trial(words, index)):
        return before != "the"
    if stop and (word == "only" or (word == "for" and before not in word_class("takes_for") and not is_number(after))):
        return True
    if word in stop and (after in word_class("determiner") or before == ")"):
        return True
    is_verb = word in word_class("verb") and word not in word_class("describes") and word != "including"
    return is_verb and before not in _RELATIVE and before not in word_class("auxiliary") and not before.endswith("ly")


def _is_full_stop(words: Words, index: int) -> bool:
    following = words.printed[index + 1 : index + 2]
    return words.lower[index] == "." and (not following or following[0][0].isupper() or following == ["["])


def _names_a_trial(words: Words, index: int) -> bool:
    return not word_class("design").isdisjoint(words.lower[index : index + 5])
