"""Which trial a label's table or sentence is about, and whom that trial enrolled, from the prose that introduces it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.citations import Citations, Statement
from retrieval.rows import Row

_NAME = r"(?:[A-Z]{3}[A-Za-z]{0,20}(?:-[A-Za-z0-9]{1,20}){0,3}|(?:Study|Trial) [A-Z0-9][\w-]{0,20})"
_IN_CAPTION = re.compile(rf"\b{_NAME}")
# Only a name that is introduced as a study's: CPS, ITT and a brand are in capitals too.
_INTRODUCED = r"\b(?=[ (\[;,]{1,3}NCT\d|\)?,? (?:study|trial|(?:was |is )?an? (?:\w+,? ){0,2}(?:random|multi|double)))"
_IN_SENTENCE = re.compile(rf"(?:(?<=Trial \()|(?<=Study \())({_NAME})(?=[);,])|\b({_NAME}){_INTRODUCED}")
_STUDY = re.compile(r"\b(?:study|trial)\b", re.IGNORECASE)
# "616 patients with metastatic nonsquamous NSCLC"
_ENROLLED = re.compile(
    r"(?<![\d.,=-])(\d{1,3}(?:,\d{3}){1,2}|\d{2,7}) (?:[a-z-]+ ){0,4}"
    r"(?:patients|subjects|participants|adults|women|men|children)\b(?:[^.;(]|\.\d|\([^()]{0,200}\)){12,260}"
)
_OTHER_TRIALS = re.compile(
    r"\. (?:[^.]|\.\S|(?<=U\.S)\.){0,160}?\b(?:trials|studies|(?:nother|second) (?:trial|study))\b"
)
_NCT = re.compile(r"NCT\d{8}")
_INTRODUCTION = 600  # characters from a study's name


class LabelTrial(NamedTuple):
    name: str
    study_id: str | None
    enrolled: Statement | None  # with their number as `enrollment`


def effects_by_trial(cite: Citations, effects: list[Row]) -> Iterator[tuple[str | None, list[Row]]]:
    """One label's effects, a table or a sentence at a time, with the registered trial that they are of."""
    for block, rows in cite.by_block(effects):
        if block["block_type"] == "table" and (trial := trial_of_table(cite, block)):
            yield trial.study_id, rows
        elif block["block_type"] == "paragraph":
            yield from ((each.study_id, [row]) for each, row in trials_in_prose(cite, block, rows))


def trial_of_table(cite: Citations, table: Row) -> LabelTrial | None:
    """The one that its caption names, and that its subsection has introduced."""
    if not (caption := cite.caption(table)):
        return None
    doc_id, text = table["doc_id"], cite.text(table["doc_id"])
    before = (block for block in cite.blocks(doc_id) if block["start_char"] < table["start_char"])
    prose = [block for block in before if block["path"] == table["path"] and block["block_type"] == "paragraph"]
    for name in _IN_CAPTION.findall(cite.block(caption)["quote"]):
        introduced = re.compile(re.escape(name) + _INTRODUCED)
        for block in prose:
            if found := introduced.search(text, block["start_char"], block["end_char"]):
                end = min(block["end_char"], found.start() + _INTRODUCTION)
                moved_on = _OTHER_TRIALS.search(text, found.end(), end)
                said = cite.span(doc_id, found.start(), moved_on.start() if moved_on else end)
                number = _NCT.search(said["quote"], 0, len(name) + 20)
                return LabelTrial(name, number and number[0], enrolled_in(cite, said))
    return None


def trials_in_prose(cite: Citations, block: Row, effects: list[Row]) -> Iterator[tuple[LabelTrial, Row]]:
    """Each named trial that a paragraph introduces, with the first result before it speaks of another."""
    trial = None
    for sentence in cite.sentences(block):
        said = sentence["quote"]
        named = _IN_SENTENCE.search(said)
        if named and (not trial or trial.name != (named[1] or named[2])):
            number = _NCT.search(said)
            trial = LabelTrial(named[1] or named[2], number and number[0], enrolled_in(cite, sentence))
        elif _STUDY.search(said) and _ENROLLED.search(said) and not named:
            trial = None
        own = (row for row in effects if sentence["start_char"] <= row["start_char"] < sentence["end_char"])
        if trial and trial.enrolled and (result := next(own, None)):
            yield trial, result
            trial = trial._replace(enrolled=None)


def enrolled_in(cite: Citations, said: Statement) -> Statement | None:
    if not (found := _ENROLLED.search(said["quote"])):
        return None
    start, size = said["start_char"], int(found[1].replace(",", ""))
    return cite.span(said["doc_id"], start + found.start(), start + found.end(), enrollment=size)
