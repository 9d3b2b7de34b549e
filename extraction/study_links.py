"""Which registered trials a document reports, and which it only cites."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from extraction.label_sections import ADVERSE_REACTIONS_IN_TRIALS, CLINICAL_STUDIES
from schemas.documents import Block, Document, StatedTerm
from schemas.links import StudyLink

_NCT_ID = re.compile(r"NCT ?(?P<number>[0-9]{8})(?![0-9])")
_SECONDARY_TYPE = re.compile(
    r"review|meta-analysis|editorial|comment|news|guideline|correction|erratum|retraction", re.IGNORECASE
)
_SECONDARY_TITLE = re.compile(r"\b(?:review|meta-?analys[ie]s|overview of)\b", re.IGNORECASE)
_REGISTRATION = re.compile(r"regist(?:ered|ration|ry)|clinical ?trials?\.gov|identifier", re.IGNORECASE)
_OWN_STUDY = re.compile(
    r"\b(?:th(?:is|e present|e current)|our) (?:[\w-]+,? ){0,6}(?:study|trial|analysis)\b"
    r"|\b(?:the )?(?:study|trial|protocol) (?:was|is|has been) (?:\w+ )?registered|\bregistration\b",
    re.IGNORECASE,
)
_THIS_STUDY = re.compile(r"\b(?:th(?:is|e present|e current)|our) (?:study|trial) \($", re.IGNORECASE)
_OTHER_STUDY = re.compile(
    r"\b(?:ongoing|on-going|under ?way|planned|future|upcoming|previous|earlier|prior|another|recent|separate)\b"
    r"(?! (?:to|myocardial))(?: [\w/-]+,?){0,6} (?:stud(?:y|ies)|trials?)\b"
    r"|\b(?:is|are) (?:\w+ )?(?:ongoing|under ?way|being|recruiting)\b",
    re.IGNORECASE,
)
_OWN_SECTION = re.compile(r"method|design|patients|participants|regist|ethic|funding|acknowledg|notes", re.IGNORECASE)
_CONTEXT_SECTION = re.compile(r"introduction|background|discussion|conclusion", re.IGNORECASE)
_LABEL_RESULTS = ADVERSE_REACTIONS_IN_TRIALS | {CLINICAL_STUDIES}
_MOST_OWN_TRIALS = 6  # a pooled analysis reports a few; an abstract that lists more is a survey
_OWN_PROTOCOL = "the trial's protocol"
_TITLE_PAGES = 3
_CONTEXT = 200  # characters


def study_links(document: Document, blocks: Sequence[Block], terms: Sequence[StatedTerm]) -> list[StudyLink]:
    if document.source == "ctgov":
        return [StudyLink(document.source_id, "record", "the registry's record")]
    if document.is_protocol:
        return _of_a_protocol(document, blocks)
    links = [
        StudyLink(f"NCT{found['number']}", "reports", "indexed with the trial's number")
        for term in terms
        if term.kind == "registration" and (found := _NCT_ID.fullmatch(term.name.upper()))
    ]
    for found in _NCT_ID.finditer(document.text):
        block = blocks[bisect_right(blocks, found.start(), key=lambda block: block.start_char) - 1]
        links.append(_named_in(block, f"NCT{found['number']}", found.start() - block.start_char))
    reported = {link.study_id for link in links if link.relation == "reports"}
    kinds, title = " ".join(document.document_types), document.title or ""
    # Indexing gives a review the numbers of the trials that it discusses.
    if (_SECONDARY_TYPE.search(kinds) and "Trial" not in kinds) or _SECONDARY_TITLE.search(title):
        links = [StudyLink(link.study_id, "cites", "named in a review or comment") for link in links]
    elif len(reported) > _MOST_OWN_TRIALS and not document.is_label:
        links = [StudyLink(link.study_id, "cites", "one of many trials named") for link in links]
    strongest = sorted(links, key=lambda link: link.relation == "cites")
    return sorted({link.study_id: link for link in reversed(strongest)}.values(), key=lambda link: link.study_id)


def reported_study(document: Document, links: Sequence[StudyLink]) -> str | None:
    """The trial that a document's facts belong to, when there is just one."""
    if document.is_label:  # it gives the numbers of few of the studies that it draws on
        return None
    own = [link.study_id for link in links if link.relation != "cites" or link.reason == _OWN_PROTOCOL]
    return own[0] if len(own) == 1 else None


def _of_a_protocol(document: Document, blocks: Sequence[Block]) -> list[StudyLink]:
    """It reports no results, so it only cites even its own trial, whose number stands on its title pages."""
    front = " ".join(block.text for block in blocks if block.page and block.page <= _TITLE_PAGES)
    own = set(_NCT_ID.findall(front))
    return [
        StudyLink(f"NCT{number}", "cites", _OWN_PROTOCOL if own == {number} else "named in the text")
        for number in sorted(set(_NCT_ID.findall(document.text)))
    ]


def _named_in(block: Block, study_id: str, at: int) -> StudyLink:
    before = block.text[max(0, at - _CONTEXT) : at]
    sentence = (
        re.split(r"(?<=[a-z)\]]\.) (?=[A-Z])|\n", before)[-1] + re.split(r"\. |\n", block.text[at : at + _CONTEXT])[0]
    )
    if block.section_code:
        return StudyLink(study_id, "reports" if block.section_code in _LABEL_RESULTS else "cites", "named in a label")
    if _OTHER_STUDY.search(sentence) and not _OWN_STUDY.search(sentence):
        return StudyLink(study_id, "cites", "named as another study")
    if block.block_type == "title" or block.path.startswith("Abstract"):
        return StudyLink(study_id, "reports", "named in the abstract")
    in_own_section = _OWN_SECTION.search(block.path) and not _CONTEXT_SECTION.search(block.path)
    registered = _REGISTRATION.search(before + sentence + block.path)
    if block.block_type != "table" and (
        in_own_section or _THIS_STUDY.search(before) or (registered and _OWN_STUDY.search(sentence))
    ):
        return StudyLink(study_id, "reports", "given as the study's registration")
    return StudyLink(study_id, "cites", "named in the text")
