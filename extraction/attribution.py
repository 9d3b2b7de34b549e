"""Whether a document reports a result as its own or repeats another's."""

import re
from typing import TypeVar

from extraction.sentences import Sentence
from schemas.documents import PATH_SEPARATOR, Document
from schemas.facts import Fact, Flag

Row = TypeVar("Row", bound=Fact)

_BACKGROUND = re.compile(r"(?i)^[0-9. ]*(?:introduction|background|rationale)\b(?!.*(?:result|method))|evidence before")
_DISCUSSION = re.compile(r"(?i)^[0-9. ]*(?:discussion|comment)\b")
_OTHERS_SECTION = re.compile(
    r"(?i)(?:^|> )[0-9. ]{0,6}(?:introduction|background|discussion|related work)[^>]{0,20}(?:>|$)"
)
RESULTS = re.compile(r"(?i)\b(?:results?|findings)\b")
# [12-14]; et al; (Name, 2019)
CITATION = re.compile(
    r"(?<!% )\[[1-9][0-9]{0,2}(?:\]?[-–,] ?\[?[0-9]{1,3}){0,9}\](?! ?(?:of|vs|pat))|\bet al\b|\([A-Z][a-z]+"
    r"(?: (?:and|&) [A-Z][a-z]+)?,? (?:19|20)[0-9]{2}[a-z]?[);]"
)
# shown (12, 13); shown.¹² But not a count after a number, "63% (5)", nor an item's number, ": (1) death".
_MARK = re.compile(
    CITATION.pattern
    + r"|(?<=[a-z)\].])(?<!\band)(?<!\bor) ?\([1-9][0-9]{0,2}(?:[-–,] ?[0-9]{1,3}){0,9}\)(?! ?(?:[0-9=]|of|vs))"
    r"|(?<=[a-z)][.,])[¹²³⁴⁵⁶⁷⁸⁹]"
)
_OTHERS = re.compile(
    r"(?i)\bet al\b|\band (?:colleagues|co-?workers)|\b(?:previous|prior|earlier|recent|another|other(?! than)"
    r"|published|cochrane)(?: [\w-]+){0,2} "
    r"(?:stud(?:y|ies)|trials?|reports?|meta-analys[ie]s|reviews?)\b|previously (?:reported|shown|published)"
    r"|(?:has|have) been (?:reported|shown)"
)
_LITERATURE = re.compile(r"(?i)\bpublished\b|\bliterature\b|\bepidemiologic|meta-analys[ie]s|\bobservational stud")
_POOLS = re.compile(r"(?i)meta-?analy|systematic|pooled|search|random-effects|cochrane")
_OPENING = 4000  # characters: the title and the abstract
_OURS = re.compile(
    r"(?i)\b(?:we|our)\b|\b(?:the present|the current|in this) (?:[\w-]+ )?(?:study|trial|analysis|meta-analysis"
    r"|review)"
)


def is_background(path: str) -> bool:
    return bool(_BACKGROUND.search(path.split(PATH_SEPARATOR)[0]))


def is_discussion(path: str) -> bool:
    return bool(_DISCUSSION.match(path))


def is_narrative_review(document: Document) -> bool:
    """A review that pools nothing has no results of its own."""
    is_review = any(kind.lower() in ("review", "review-article") for kind in document.document_types)
    return is_review and not _POOLS.search(f"{' '.join(document.document_types)} {document.text[:_OPENING]}")


def attributed(row: Row, document: Document, sentence: Sentence, at: int) -> Row:
    """For an arm's value. Unlike an estimate, it is too plain to be known again as a result given earlier."""
    path = sentence.block.path
    is_unclaimed = _OTHERS_SECTION.search(path) and not (RESULTS.search(path) or _OURS.search(sentence.text))
    cites = is_cited(document, sentence, at) or is_cited(document, sentence, len(sentence.text))
    return as_cited(row) if cites or (is_unclaimed and not document.is_label) else row


def as_cited(row: Row) -> Row:
    """Another study's result does not belong to the trial that the document reports."""
    row.flags, row.study_id = [*row.flags, Flag.CITED_RESULT], None
    return row


def is_cited(document: Document, sentence: Sentence, at: int, is_repeat: bool = False) -> bool:
    """`at` is the number's place in the sentence; `is_repeat`, that the document gave it as its own earlier."""
    text = sentence.text
    if document.is_label:
        return bool(_LITERATURE.search(text) or "et al" in text)
    if is_narrative_review(document):
        return True
    if is_repeat:
        return False
    others = [found.start() for found in _OTHERS.finditer(text, 0, at)]
    ours = [found.start() for found in _OURS.finditer(text, 0, at)]
    if others or ours:  # the nearer decides
        return max(others, default=-1) > max(ours, default=-1) or (
            bool(ours) and is_discussion(sentence.block.path) and bool(_MARK.search(text, at))
        )
    sections = sentence.block.path.split(PATH_SEPARATOR)
    if is_background(sections[0]) or (len(sections) > 1 and "evidence before" in sections[-1].lower()):
        return True
    if is_discussion(sections[0]):
        end = sentence.end - sentence.block.start_char
        earlier = sentence.block.text[max(0, end - _OPENING) : end]
        last_cited = max(
            (found.end() for pattern in (_MARK, _OTHERS) for found in pattern.finditer(earlier)), default=-1
        )
        return last_cited > max((found.end() for found in _OURS.finditer(earlier)), default=-1)
    return bool(_MARK.search(text, at)) and not sections[0].lower().startswith(("result", "abstract"))
