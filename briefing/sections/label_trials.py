"""Which trial a label's table or sentence is about, and whom that trial enrolled, from the prose that introduces it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from briefing.citations import Citations, Statement
from retrieval.rows import Row

_NAME = r"(?:[A-Z]{3}[A-Za-z]{0,20}(?:-[A-Za-z0-9]{1,20}){0,3}|(?:Study|Trial) (?![A-Z][a-z]{2})[A-Z0-9][\w-]{0,20})"
_IN_CAPTION = re.compile(rf"\b{_NAME}")
_OF_TWO_WORDS = re.compile(r"\b[A-Z]{3,20} [A-Z]{2,20}\b")  # "BEACON CRC"
# Only a name that is introduced as a study's: CPS, ITT and a brand are in capitals too.
_INTRODUCED = r"\b(?=[ (\[;,]{1,3}NCT\d|\)?,? (?:study|trial|(?:was |is )?an? (?:\w+,? ){0,2}(?:random|multi|double)))"
_IN_SENTENCE = re.compile(rf"(?:(?<=Trial \()|(?<=Study \())({_NAME})(?=[);,])|\b({_NAME}){_INTRODUCED}")
_STUDY = re.compile(r"\b(?:study|trial)\b", re.IGNORECASE)
# "616 patients with metastatic nonsquamous NSCLC"
_ENROLLED = re.compile(
    r"(?<![\d.,=-])(\d{1,3}(?:,\d{3}){1,2}|\d{2,7}) (?:[a-z-]+ ){0,4}"
    r"(?:patients|subjects|participants|adults|women|men|children)\b(?:[^.;(]|\.\d|\([^()]{0,200}\)){12,260}"
)
# "in adult patients with polyneuropathy", "1,561 patients with ASCVD"; not "664 patients were randomized to A"
_PATIENTS = re.compile(
    r"(?:(?<![\d.,=-])(?P<size>\d{1,3}(?:,\d{3}){1,2}|\d{2,7}) |(?<=\bin )|(?<=\benrolled )|(?<=\bincluded ))"
    r"(?:(?!(?:of|in|the|which|a|and)\b)[a-z-]+ ){0,4}(?:patients|subjects|participants|adults|women|men|children)"
    r"(?: \([^()]{0,120}\))?,? (?=with\b|who\b|age|\d+ (?:to \d+ )?years|experiencing|undergoing|requiring)"
    r"(?:(?! (?:was|were) (?:randomi|enrolled|treated|evaluated|establi|studied|investi|demonstr))"
    r"[^.;(]|\.\d|\([^()]{0,200}\)){8,260}"
)
_OF_SOME = re.compile(
    r"exclu|ineligible|not (?:eligible|permitted|allowed)|sub(?:group|set)|\d%\)? of|"
    r"\ball patients|\bfollowing criteria",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"\b(?:Study|Trial) (?:\d{1,4}|[IVX]{1,4}|[A-Z])(?![-.]?\w)")
_SEVERAL = re.compile(r"(?<!CLINICAL )\b(?:trials|studies|(?:another|second) (?:trial|study)|pooled)\b", re.IGNORECASE)
_DESIGN = re.compile(r"randomi[sz]ed|double-blind|open-label|multi-?cent|controlled|NCT ?\d|\b(?:enrolled|included)")
_OPENS_A_TRIAL = re.compile(r"\b[Aa]n? (?:\S+ ){0,9}(?:trial|study)\b")
_NCT = re.compile(r"NCT\d{8}")
_TO_ITS_NUMBER = 36  # characters, as in "Study 1 (PROFILE 1014; NCT01154140)"
_INTRODUCTION = 5  # sentences


class LabelTrial(NamedTuple):
    name: str
    study_id: str | None
    enrolled: Statement | None  # with their number, if it is given, as `enrollment`


def effects_by_trial(cite: Citations, effects: list[Row]) -> Iterator[tuple[str | None, list[Row]]]:
    """One label's effects, a table or a sentence at a time, with the registered trial that they are of."""
    for block, rows in cite.by_block(effects):
        if block["block_type"] == "table" and (trial := trial_of_table(cite, block)):
            yield trial.study_id, rows
        elif block["block_type"] == "paragraph":
            yield from ((each.study_id, [row]) for each, row in trials_in_prose(cite, block, rows))


def trial_of_table(cite: Citations, table: Row) -> LabelTrial | None:
    """The one that its caption names and its subsection has introduced; or the only one that it tells of."""
    if not (caption := cite.caption(table)):
        return None
    title = cite.block(caption)["quote"]
    if _SEVERAL.search(title) or len(set(_NUMBERED.findall(title))) > 1:
        return None
    before = (block for block in cite.blocks(table["doc_id"]) if block["start_char"] < table["start_char"])
    prose = (block for block in before if block["path"] == table["path"] and block["block_type"] == "paragraph")
    sentences = [sentence for block in prose for sentence in cite.sentences(block)]
    numbered = _NUMBERED.findall(title)
    names = (*numbered, *_OF_TWO_WORDS.findall(title), *_IN_CAPTION.findall(title))
    named = (_introduced(cite, name, sentences) for name in names)
    found = [trial for trial in named if trial]
    return next((trial for trial in found if trial.enrolled), found[0] if found else _sole(cite, numbered, sentences))


def _introduced(cite: Citations, name: str, sentences: list[Statement]) -> LabelTrial | None:
    """A summary of all the trials often names it before its own account does."""
    introduced = re.compile(rf"\b{re.escape(name)}(?![-.]?\w){'' if _NUMBERED.fullmatch(name) else _INTRODUCED}")
    trial = None
    for at, sentence in enumerate(sentences):
        if found := introduced.search(sentence["quote"]):
            number = _NCT.search(sentence["quote"], found.end(), found.end() + _TO_ITS_NUMBER)
            is_alone = not _tells_of_others(sentence, name)
            enrolled = _patients(cite, name, sentences[at:]) if is_alone and _DESIGN.search(sentence["quote"]) else None
            own = number[0] if number and not _NUMBERED.search(sentence["quote"], found.end(), number.end()) else None
            trial = LabelTrial(name, (trial and trial.study_id) or own, enrolled)
            if enrolled:
                break
    return trial


def _sole(cite: Citations, numbered: list[str], sentences: list[Statement]) -> LabelTrial | None:
    text = " ".join(sentence["quote"] for sentence in sentences)
    names = {*numbered, *_NUMBERED.findall(text)} or {each[1] or each[2] for each in _IN_SENTENCE.finditer(text)}
    openings = [at for at, sentence in enumerate(sentences) if _OPENS_A_TRIAL.search(sentence["quote"])]
    numbers = set(_NCT.findall(text))
    if len(names) != 1 or len(openings) != 1 or len(numbers) > 1 or _SEVERAL.search(text):
        return None
    (name,) = names
    return LabelTrial(name, min(numbers, default=None), _patients(cite, name, sentences[openings[0] :]))


def _tells_of_others(sentence: Statement, name: str) -> bool:
    others = set(_NUMBERED.findall(sentence["quote"])) - {name}
    return bool(_SEVERAL.search(sentence["quote"]) or (others and _NUMBERED.fullmatch(name)))


def _patients(cite: Citations, name: str, sentences: list[Statement]) -> Statement | None:
    """The first words that say who they were, before the account moves on to another trial."""
    for sentence in takewhile(lambda each: not _tells_of_others(each, name), sentences[:_INTRODUCTION]):
        said = sentence["quote"]
        if not (found := _PATIENTS.search(said)) or _OF_SOME.search(said, 0, found.end()):
            continue
        # With no number, other sentences speak of those who got a lower dose, or who were analysed.
        if found["size"] or (_DESIGN.search(said) and not _OF_SOME.search(said)):
            start, size = sentence["start_char"], found["size"] and int(found["size"].replace(",", ""))
            return cite.span(sentence["doc_id"], start + found.start(), start + found.end(), enrollment=size)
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
