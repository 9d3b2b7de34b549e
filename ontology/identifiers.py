"""Validates and normalises identifiers, and finds them in running text."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ontology.check_digits import passes_base36_sum, passes_gs1, passes_luhn, passes_verhoeff

Scheme = Literal["nct", "pmid", "pmcid", "doi", "loinc", "unii", "snomed", "gtin", "rxcui"]


class Identifier(NamedTuple):
    """`text[start:end]` is the identifier as written, without a label such as "PMID:"; `value` is its normal form."""

    scheme: Scheme
    value: str
    start: int
    end: int


class _Grammar(NamedTuple):
    label: str  # what may stand before it
    shape: str
    normal_form: Callable[[str], str] = str.upper
    check: Callable[[str], bool] = bool
    opening: str = "(?!)"  # how it starts where that alone shows it in running text, without a label


_GRAMMARS: dict[Scheme, _Grammar] = {
    # NCT03036124, NCT 03036124
    "nct": _Grammar(
        r"clinicaltrials\.gov/(?:study|ct2/show)/",
        r"NCT[ \xa0-]?\d{8}",
        lambda text: f"NCT{text[-8:]}",
        opening="NCT",
    ),
    # PMID: 31535829
    "pmid": _Grammar(r"PMID|PubMed ?ID|pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/", r"[1-9]\d{0,8}"),
    # PMC4558893, and PMC4558893.1 for one version of it. Some journals leave out the letters.
    "pmcid": _Grammar(
        r"PMCID|pmc\.ncbi\.nlm\.nih\.gov/articles/|ncbi\.nlm\.nih\.gov/pmc/articles/",
        r"(?:PMC)?[1-9]\d{3,8}(?:\.\d\d?)?",
        lambda text: "PMC" + text.upper().removeprefix("PMC").partition(".")[0],
        opening="PMC",
    ),
    # 10.1056/NEJMoa1911303. The suffix may hold any character but a space.
    "doi": _Grammar(
        r"(?:dx\.)?doi\.org/|DOI",
        r"10\.\d{4,9}(?:\.\d{1,9}){0,3}/(?u:\S)+",
        normal_form=lambda text: text.lower().rstrip("."),
        check=lambda doi: bool(doi.partition("/")[2]),
        opening=r"10\.",
    ),
    # LOINC 2160-0
    "loinc": _Grammar(r"LOINC|loinc\.org/", r"[1-9]\d{0,6}-\d", check=lambda code: passes_luhn(code.replace("-", ""))),
    # UNII: 9100L32L2N
    "unii": _Grammar(r"UNII", r"[0-9A-Z]{10}", check=passes_base36_sum),
    # SNOMED CT 84114007. The two digits before the check digit say what it identifies.
    "snomed": _Grammar(
        r"SNOMED(?:[ _-]?CT(?:_US)?)?|SCTID|snomed\.info/id/", r"[1-9]\d{2,14}[01][0-2]\d", check=passes_verhoeff
    ),
    # GTIN 00844588018640, or (01)00844588018640 in a device's UDI
    "gtin": _Grammar(
        r"GTIN(?:-(?:8|1[234]))?|UDI-DI|\(01\)", r"\d{12,14}|\d{8}", lambda text: text.zfill(14), passes_gs1
    ),
    # RxCUI 6809, RxNorm:6809; "RxNorm 2024" names a release
    "rxcui": _Grammar(r"RxCUI|RxNorm CUI|RxNorm(?=:| code| id)", r"[1-9]\d{0,7}"),
}
_FLAGS = re.IGNORECASE | re.ASCII
# Between a label and its identifier: "PMID: 1", "LOINC code 2160-0", "UNII (9100L32L2N)".
_GAP = r"(?:[ ](?:concept[ ])?(?:code|id|number))?[\s\xa0:=#(\[]{0,4}"
# Not the start of a longer word or number, such as 2160-01 or 6809.5.
_END = r"(?![0-9A-Z]|[.-]\d)"
_WHOLE = {
    scheme: re.compile(
        rf"(?P<label>(?:https?://)?(?:www\.)?(?:{grammar.label}){_GAP})?(?P<id>{grammar.shape})/?", _FLAGS
    )
    for scheme, grammar in _GRAMMARS.items()
}
# Every repeat is bounded but a DOI's suffix, after which nothing can fail, so a search takes linear time.
_IN_TEXT = {
    scheme: re.compile(
        rf"(?:(?<![0-9A-Z])|(?=\())(?:(?:{grammar.label}){_GAP}|(?={grammar.opening}))"
        rf"(?P<id>{grammar.shape}){_END}",
        _FLAGS,
    )
    for scheme, grammar in _GRAMMARS.items()
}
_OPENING = {")": "(", "]": "[", "}": "{", ">": "<"}
_SENTENCE_MARKS = ".,;:!?'\"’”*"


def normalise(scheme: Scheme, text: str) -> str | None:
    """The normal form of an identifier given bare, labelled or as its address; None if it is not valid.

    Any number could be an RxCUI, so that scheme alone needs its label.
    """
    text = text.strip()
    match = _WHOLE[scheme].fullmatch(unquote(text) if text.lower().startswith("http") else text)
    if match is None or (scheme == "rxcui" and not match["label"]):
        return None
    return _checked(scheme, match["id"])


def is_valid(scheme: Scheme, text: str) -> bool:
    return normalise(scheme, text) is not None


def find_identifiers(text: str) -> list[Identifier]:
    """The valid identifiers in `text`, in order. Only NCT numbers, PMCIDs and DOIs are found without a label."""
    found = []
    for scheme, pattern in _IN_TEXT.items():
        for match in pattern.finditer(text):
            written = _without_trailing_punctuation(match["id"])
            if value := _checked(scheme, written):
                found.append(Identifier(scheme, value, match.start("id"), match.start("id") + len(written)))
    return sorted(found, key=lambda identifier: identifier.start)


def _checked(scheme: Scheme, written: str) -> str | None:
    value = _GRAMMARS[scheme].normal_form(written)
    return value if _GRAMMARS[scheme].check(value) else None


def _without_trailing_punctuation(written: str) -> str:
    """A DOI ends before the first bracket that it did not open, and before its sentence's punctuation."""
    open_brackets = dict.fromkeys(_OPENING.values(), 0)
    for index, character in enumerate(written):
        if character in open_brackets:
            open_brackets[character] += 1
        elif character in _OPENING:
            if not open_brackets[_OPENING[character]]:
                written = written[:index]
                break
            open_brackets[_OPENING[character]] -= 1
    return written.rstrip(_SENTENCE_MARKS)
