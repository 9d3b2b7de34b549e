"""Headings that openFDA runs into the sentence after them: "Renal Impairment No dose adjustment is needed"."""

import re

from schemas.documents import PATH_SEPARATOR

_NUMBER = r"(?:[0-9]{1,2}(?:\.[0-9]{1,2})?\.? )?"
_SECTION_NAME = re.compile(rf"{_NUMBER}[A-Z/&, ]+")
_CAPITALISED = r"[A-Z(][\w/’'()‑-]*,?"
_JOINING = "(?:of|and|in|with|for|on|to|or|the|from|due|by)"
_TITLE_CASE = re.compile(rf"{_NUMBER}{_CAPITALISED}(?: (?:{_JOINING} ){{0,2}}{_CAPITALISED}){{1,16}}")
_WITH_COLON = re.compile(rf"{_NUMBER}[A-Z][\w/’'(),-]*(?: [\w/’'(),.<>≥≤-]+){{0,9}} ?(?::| [–—-](?= [A-Z]))")
_OPENER = re.compile(
    r"(?:The|A|An|In|If|For|When|After|Following|Because|Based|There|This|These|It|No|Do|Use|Take|Give|Administer|Store"
    r"|Avoid|Advise|Monitor|Reduce|Discontinue|Withhold|Resume|Continue|Initiate|Inform|Instruct|Each|Although|Since|As"
    r"|At|Of|With|See|Keep|Stop|Start|Swallow|Inject|Dilute|Remove|Interrupt|Your?|Among|During|Before|Like)\b"
)
_SHORTEST_SENTENCE = 25  # characters; "None." means nothing without the name of its section


def section_name_end(sentence: str, path: str) -> int:
    """Where the sentence begins, if it opens with the name that `path` already gives its section."""
    name = re.escape(path.rpartition(PATH_SEPARATOR)[2])
    found = re.match(
        rf"{_NUMBER}{name}(?:/ ?storage and handling)?:?(?: (?=(?-i:[A-Z])|[0-9]+ ?m)|$)", sentence, re.IGNORECASE
    )
    if found and (found.end() == len(sentence) or len(sentence) - found.end() >= _SHORTEST_SENTENCE):
        return found.end()
    return len(sentence) if _SECTION_NAME.fullmatch(sentence) and sentence[0].isdigit() else 0


def run_in_heading(sentence: str) -> int:
    """The length of the heading that the sentence opens with, or 0."""
    if _OPENER.match(sentence) and not sentence.startswith(("Use in ", "Use with ")):
        return 0
    if (found := _WITH_COLON.match(sentence)) and not re.search(r"\b(?:is|are|include|in|with|of) ?:", found[0]):
        return found.end()
    if not (found := _TITLE_CASE.match(sentence)):
        return 0
    if re.match(r" ?(?:\[|\( ?[0-9]|$)", sentence[found.end() :]):
        return 0  # an item of a list, with its cross-reference
    words = found[0].split(" ")
    opener = next(
        (
            at
            for at in range(1 + words[0][0].isdigit(), len(words))
            if _OPENER.fullmatch(words[at]) and words[at] != "Use"
        ),
        None,
    )
    heading = words[: opener or -1]
    if not heading or heading[-1].islower() or heading[-1].endswith(",") or heading[-1][0].isdigit():
        return 0
    is_name = not opener and len(heading) == 1 and (heading[0].isupper() or words[-1][0] == "(")
    return 0 if is_name else len(" ".join(heading))
