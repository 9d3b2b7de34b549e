"""The conditions that trials' exclusion criteria keep out."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache
from string import ascii_letters
from typing import NamedTuple

from briefing import phrases
from briefing.grouping import grouped
from briefing.outcome_kinds import DATA
from briefing.scope import Scope
from briefing.sections.tallies import Tally, tally
from briefing.sources.trial import Trial
from ontology import word_lists
from retrieval.rows import Between, Row
from schemas.concepts import FINDINGS

USUAL = frozenset({"pregnancy or breastfeeding", "short life expectancy"})  # whatever the treatment

_SHOWN = 20
_FEW = 2  # trials; among more, what only one excludes is no pattern
_ROUTINE = re.compile("allerg|hypersensitiv|anaphyla", re.IGNORECASE)  # every trial excludes those allergic to its drug
_EXCLUDABLE = FINDINGS | {"procedure", "device"}
# What follows these in a clause is an exception, a cause, a purpose or a point in time, and is not what is excluded.
_ASIDE = re.compile(
    r"\b(?:unless|except\w*|other than|apart from|excluding|independent of|regardless|without|not|no|after|since|"
    r"following|prior to|before|during|due to|causes? of|secondary to|because|(?:risk|treatment) of|"
    r"(?<=\S )(?<!criteria )(?<!positive )for|contraindicat\w+|allerg\w+|only(?=:)|assessed by|measured by)\b",
    re.IGNORECASE,
)
_ALLOWED = re.compile(
    r"\b(?:allowed|permitted|acceptable|(?<!not )eligible|not (?:be )?exclu|may (?:be )?(?:includ|enrol))"
)
_NO_NAME = re.compile(r"[A-Z]{2}|^\w+(?:al|ic|ar)$")  # an abbreviation; "mitral" in "mitral or aortic stenosis"
_CLAUSE_END = re.compile(r";|\. (?=[A-Z])")
_CLOSED_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


# What may stand around a name in a list without narrowing it: "Patients with a known history of …".
_PLAIN = re.compile(
    r"(?:\W|\b(?:patients?|subjects?|participants?|individuals?|wom[ae]n|females?|those|who|is|are|ha(?:s|ve|d|ving)|"
    r"with|an?|the|any|known|documented|suspected|confirmed|history|presence|evidence|diagnos\w+|of|on|medical|"
    r"prior|previous|past|current(?:ly)?|concomitant|co-?existing|and|or|mothers?)\b)*+",
    re.IGNORECASE,
)
_ITEM_END = re.compile(r"[,/]|\b(?:and|or)\b", re.IGNORECASE)
# What may narrow every item of a list, from before it and from after it.
_LEADING = re.compile(
    r"\b(?:within|last|recent\w*|severe|serious|significant\w*|major|moderate|active|acute|unstable|uncontrolled|"
    r"untreated|symptomatic|advanced|requir\w+|if|planned|opinion|judge?ment|days|weeks|months)\b",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    r"[<>≤≥]|\b(?:within|last|past|days?|weeks?|months?|years?|requir\w+|that|which|if|opinion|judge?ment|unless|"
    r"except\w*|other than|due to)\b",
    re.IGNORECASE,
)
# "Atrial fibrillation ablation" names what was done, not whom.
_DONE_FOR = re.compile(
    r" (?:ablation|surgery|therap|treatment|medication|drug|vaccin|prophyla|screening|risk)", re.IGNORECASE
)


class Exclusion(Tally):
    outright: int  # of its trials, those that exclude it with no qualifier


class _Named(NamedTuple):
    label: str
    words: str
    criterion: Row


def gather(scope: Scope, trials: list[Trial], criteria: dict[str, list[Row]]) -> list[Exclusion]:
    """Each example is the criterion, with the words around the name as `excerpt`."""
    found = [each for trial in trials for each in _excluded(scope, trial, criteria[trial.doc_id])]
    names = {label: _usual_name(own) for label, own in grouped(found, lambda each: each.label).items()}
    outright = grouped(
        (each for each in found if each.criterion["is_outright"]), lambda each: names[each.label].casefold()
    )
    return [
        Exclusion(each.name, each.sources, each.examples, len({one.criterion["doc_id"] for one in own}))
        for each in tally(scope.cite, ((names[each.label], each.criterion) for each in found), _SHOWN)
        for own in [outright.get(each.name.casefold(), [])]
        if each.sources > 1 or len(trials) <= _FEW
    ]


def _usual_name(named: list[_Named]) -> str:
    """As trials spell it out: the catalog's name for hypokalemia is "potassium deficiency disease"."""
    spelt = Counter(each.words.lower() for each in named if not _NO_NAME.search(each.words))
    return spelt.most_common(1)[0][0] if spelt else named[0].label


def _excluded(scope: Scope, trial: Trial, criteria: list[Row]) -> Iterator[_Named]:
    if not (rows := [row for row in criteria if row["kind"] == "exclusion" and not row["flags"]]):
        return
    for row in rows:
        for name, cue in _groups():
            if (found := cue.search(row["quote"])) and (criterion := _keeping_out(row, *found.span())):
                yield _Named(name, name, criterion | {"is_outright": True} if name in USUAL else criterion)
    # What a trial excludes of its own condition is some form of it, which the name does not say.
    own = {code for row in trial.conditions for code in scope.snapshot.ancestors(row["concept_id"] or "")}
    own = own.union(*(each.concepts for each in scope.topic.required))
    starts, within = [row["start_char"] for row in rows], Between(rows[0]["start_char"], rows[-1]["end_char"])
    columns = ("start_char", "quote", "concept_id", "family", "assertion")
    for mention in scope.snapshot.select("mentions", columns, doc_id=trial.doc_id, start_char=within):
        row = rows[bisect_right(starts, mention["start_char"]) - 1]
        is_said = mention["assertion"] != "negated" and mention["start_char"] < row["end_char"]
        is_other = mention["family"] in _EXCLUDABLE and mention["concept_id"] not in own
        if is_said and is_other and (label := scope.label_of(mention["concept_id"])) and not _ROUTINE.search(label):
            start = mention["start_char"] - row["start_char"]
            if criterion := _keeping_out(row, start, start + len(mention["quote"])):
                yield _Named(label, mention["quote"], criterion)


def _keeping_out(criterion: Row, start: int, end: int) -> Row | None:
    """None where the words there are not what the criterion excludes."""
    said = criterion["quote"]
    before, after = _CLAUSE_END.split(said[:start])[-1], _CLAUSE_END.split(said[end:])[0]
    before, after = (_CLOSED_BRACKETS.sub("", words) for words in (before, after))
    if _ASIDE.search(before) or _ALLOWED.search(before + after) or _DONE_FOR.match(after):
        return None
    # A group's pattern may end inside a word.
    item = _ITEM_END.split(before)[-1] + _ITEM_END.split(after.lstrip(ascii_letters))[0]
    is_narrowed = _LEADING.search(said, 0, start) or _TRAILING.search(said, end) or said.endswith(":")
    is_outright = bool(_PLAIN.fullmatch(item)) and criterion["depth"] == 1 and not is_narrowed
    return criterion | {"excerpt": phrases.excerpt(said, start, end), "is_outright": is_outright}


@cache
def _groups() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(cue, re.IGNORECASE)) for name, cue in word_lists.rows("excluded_groups.tsv", DATA)]
