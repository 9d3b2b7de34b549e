"""What is measured of a label's sentence against a question. `data/weights.json` says how much each measure counts."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ontology.word_lists import english_words
from retrieval.answers.patients import covers
from retrieval.answers.question import Question, Term
from retrieval.answers.reading import Passage
from retrieval.answers.vocabulary import Topic, topics

Features = dict[str, float]

_ANIMALS = re.compile(r"\b(?:rats?|mice|mouse|rabbits?|monkeys?|dogs?|animals?)\b")
_POINTER = re.compile(
    r"\b(?:table|figure) [0-9]|\brefer to\b|^see |following table|prescribing information|table below"
)
CROSS_REFERENCE = re.compile(r"\[ ?see [^\]]*\]?|\( ?[0-9]{1,2}(?:\.[0-9]{1,2})?(?: ?, ?[0-9.]+)* ?\)")
_ADVICE = re.compile(r"recommended|should|\bdo not\b|must|contraindicated|\bavoid")
_ADJUSTING = re.compile(
    r"reduc|modif|withh[eo]ld|resume|inhibitors?\b|inducers?\b|\bmiss|toxicit(?:ies|y [^.])|grade [1-4]"
)
_STUDY = re.compile(r"\b(?:stud(?:y|ies)|trials?|subjects|volunteers)\b")
_DOSE_STATEMENT = re.compile(
    r"(?:recommended|usual|suggested) (?:\S+ ){0,3}dos(?:e|age|ing)s?\b(?: (?:of|for|in) [^.]{0,90}?)?(?: is| are| ?:)"
)
_GROUP_SECTIONS = ("pregnancy", "nursing", "pediatric", "geriatric")
_ASIDES = ("adverse", "nonclinical", "nursing", "package", "overdose")  # which name a group without advising on it
_SHORTEST_MISSPELLING = 6
_IN_FRAME = 0.6  # what a heading's word counts for, against the sentence's own


class Candidate(NamedTuple):
    passage: Passage
    features: Features


class Matches(NamedTuple):
    candidates: list[Candidate]
    absent: list[Term]  # from the whole label
    unstated: list[Topic]


def match(question: Question, passages: Sequence[Passage]) -> Matches:
    whole = "".join(passage.stems for passage in passages)
    terms = [_as_spelled(term, whole) for term in question.terms]
    own = [[term.found_in(passage.stems) for passage in passages] for term in terms]
    rarity = [
        math.log(1 + len(passages) / (1 + sum(found))) * (1 + term.is_named) * any(found)
        for term, found in zip(terms, own, strict=True)
    ]
    shares = [weight / (sum(rarity) or 1) for weight in rarity]
    framed = {
        frame: [term.found_in(frame) for term in terms] for frame in {passage.frame_stems for passage in passages}
    }
    is_narrow = bool(terms) or question.asks("incidence", "side effects", "common side effects")
    said = [[_says(topic, passage, is_narrow) for passage in passages] for topic in question.topics]
    needed = [index for index, topic in enumerate(question.topics) if topic.kind != "hint"]
    # Other sections are full of amounts too: vial sizes, doses in studies, and those of interacting drugs.
    only_dosage = not terms and question.asks("dose") and not needed and any(p.section == "dosage" for p in passages)
    candidates = []
    for at, passage in enumerate(passages):
        in_text, in_frame = [found[at] for found in own], framed[passage.frame_stems]
        saying = [found[at] for found in said]
        is_on_topic = all(saying[index] for index in needed)
        is_said = any(saying[index] for index in needed) if needed else any(saying)
        if not (any(in_text) or any(in_frame) or is_said) or (only_dosage and passage.section != "dosage"):
            continue
        follows = at and passages[at - 1].unit.block is passage.unit.block and passage.unit.kind != "table_row"
        near = [
            max(found[at], frame, found[at - 1] * bool(follows) / 2) for found, frame in zip(own, in_frame, strict=True)
        ]
        named = [found for term, found, share in zip(terms, near, shares, strict=True) if term.is_named and share]
        features = {
            "terms": _weighted(in_text, shares),
            "terms nearby": _weighted(near, shares),
            "all terms": float(
                bool(sum(shares)) and all(found or not share for found, share in zip(near, shares, strict=True))
            ),
            "named terms lacking": float(not all(named)),
            "on topic": float(is_on_topic),
            **dict(_of_topics(question, passage, saying)),
            **dict(_of_wording(question, terms, passage)),
        }
        candidates.append(Candidate(passage, features))
    return Matches(
        candidates,
        [term for term, weight in zip(terms, rarity, strict=True) if not weight],
        [question.topics[index] for index in needed if not any(said[index])],
    )


def in_detail(question: Question, passage: Passage) -> Iterator[tuple[str, float]]:
    """Measures that cost too much to take of every sentence."""
    words = CROSS_REFERENCE.sub("", passage.lower)
    asked = {topic.name for topic in question.topics}
    groups = [topic for topic in topics() if topic.kind == "group" and topic.name not in asked]
    yield "other group", float(any(re.search(topic.said, words) for topic in groups))
    yield "under other group", float(any(re.search(topic.said, passage.frame_lower) for topic in groups))
    yield "animals", float(bool(_ANIMALS.search(words)))
    yield "pointer", float(bool(_POINTER.search(words)))
    yield "advice", float(bool(_ADVICE.search(words)))
    yield "study", float(bool(_STUDY.search(words)) and "incidence" not in asked)
    yield "figures", float(bool(re.search("[0-9]", words)))
    yield (
        "short",
        float(len(words.split()) < 5 and passage.unit.kind != "table_row" and passage.section != "contraindications"),
    )
    if asked <= {"dose", "starting dose", "maximum dose", "dosing interval", "children"} and "dose" in asked:
        yield (
            "adjustment unasked",
            float(bool(_ADJUSTING.search(f"{words} {passage.frame_lower}")) and not question.terms),
        )
    if asked & {"dose", "starting dose"} and "maximum dose" not in asked:
        yield "states a dose", float(bool(_DOSE_STATEMENT.search(words) and re.search("[0-9]", words)))
        yield "maximum unasked", float("maxim" in words and not _DOSE_STATEMENT.search(words.partition("maxim")[0]))
    yield "footnote", float(passage.unit.block.block_type == "footnote")
    if "children" in asked:
        framed = f"{words} {passage.frame_lower}"
        yield "of adults", float("adult" in framed and not re.search("pediatric|child|adolescent", framed))
    if question.patient and (fits := covers(words, question.patient) or covers(passage.frame_lower, question.patient)):
        yield "covers number" if fits == "inside" else "other number", 1.0


def _says(topic: Topic, passage: Passage, is_narrow: bool) -> float:
    if passage.section not in topic.sections:
        if (topic.kind == "value" and passage.section) or (
            topic.kind == "group" and not is_narrow and passage.section in _ASIDES
        ):
            return 0.0
    elif _is_its_section(topic, passage):
        return 1.0
    if re.search(topic.said, passage.lower):
        return 1.0 if topic.kind != "section" else _IN_FRAME
    return _IN_FRAME if topic.kind != "section" and re.search(topic.said, passage.frame_lower) else 0.0


def _is_its_section(topic: Topic, passage: Passage) -> bool:
    return passage.section == topic.sections[0] and (topic.kind == "section" or passage.section in _GROUP_SECTIONS)


def _of_topics(question: Question, passage: Passage, saying: Sequence[float]) -> Iterator[tuple[str, float]]:
    for kind, kinds in (("topic", ("fact", "value", "section")), ("group", ("group",)), ("hint", ("hint",))):
        asked = [(topic, said) for topic, said in zip(question.topics, saying, strict=True) if topic.kind in kinds]
        if asked:
            full = [bool(said and re.search(topic.full, passage.lower)) for topic, said in asked]
            yield f"{kind} said", sum(said for _, said in asked) / len(asked)
            yield f"{kind} in full", sum(full) / len(asked)
            yield f"{kind} first section", sum(passage.section == topic.sections[0] for topic, _ in asked) / len(asked)
            yield f"{kind} section", sum(passage.section in topic.sections for topic, _ in asked) / len(asked)
    yield (
        "group lacking",
        float(any(t.kind == "group" and not said for t, said in zip(question.topics, saying, strict=True))),
    )
    if any(topic.kind == "section" and passage.section == topic.sections[0] for topic in question.topics):
        yield "opens asked section", 1 / (1 + passage.place / 2)
    if any(topic.kind == "group" and _is_its_section(topic, passage) for topic in question.topics):
        yield "opens group's section", 1 / (1 + passage.place / 2)
    if question.asks("incidence"):
        yield "row for incidence", float(passage.unit.kind == "table_row" and passage.section == "adverse")


def _of_wording(question: Question, terms: Sequence[Term], passage: Passage) -> Iterator[tuple[str, float]]:
    unit = passage.unit
    yield f"in {passage.section}", 1.0
    yield "early", 1 / (1 + passage.place / 4)
    yield "length", math.log(len(unit.text) / 120)
    yield "opens a list", float(unit.text.endswith(":"))
    if unit.kind == "table_row":
        label, separator, _ = unit.text.partition(" | ")
        yield "row" if separator else "row without values", 1.0
        if separator and terms:
            found = sum(term.found_in(passage.stems[: len(label) + 2]) for term in terms)
            yield "row named", min(1.0, found * 1.5 / max(len(label.split()), 1))
    if pairs := [f"{first.same[0]}{second.same[0][1:]}" for first, second in pairwise(terms)]:
        yield "pairs", sum(pair in passage.stems for pair in pairs) / len(pairs)


def _weighted(found: Sequence[float], shares: Sequence[float]) -> float:
    return sum(value * share for value, share in zip(found, shares, strict=True))


def _as_spelled(term: Term, whole: str) -> Term:
    """A word that is neither English, nor a known name, nor in the label is taken for the label's nearest."""
    word = term.same[0].strip()
    if (
        len(term.same) > 1
        or term.is_named
        or len(word) < _SHORTEST_MISSPELLING
        or term.found_in(whole)
        or term.words.lower() in english_words()
    ):
        return term
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    nearest = process.extractOne(word, sorted(set(whole.split())), scorer=OSA.distance, score_cutoff=1)
    return term._replace(same=(f" {nearest[0]} ",)) if nearest and word.isalpha() else term
