"""Who issued a statement, and under which scheme."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from extraction.reading import Reading
from schemas.documents import PATH_SEPARATOR

_DATED_LABEL = re.compile(r"(?P<name>[A-Z][\w/&.,' -]{1,90}?) \((?P<year>(?:19|20)\d\d)\)")  # VA/DoD (2014)
_ORGANISATION = (
    r"(?:[A-Z][\w.'-]{0,30} ){0,5}(?:College|Society|Association|Academy|Institute|Organi[sz]ation|Federation"
    r"|Services Task Force)(?: (?:of|for|on|and|the|[A-Z][\w'-]{0,30})){0,8}"
)
_NAMED = re.compile(rf"(?:The )?(?P<name>{_ORGANISATION}|[A-Z]{{3,7}}(?:/[A-Z]\w{{1,6}})*)(?: \([A-Z]{{2,7}}\))?")
_ABBREVIATED = re.compile(r"[A-Z]\w{0,5}[A-Z](?:[/-][A-Z]\w{0,5}[A-Z])*(?: \d)?")  # VA/DoD, JNC 8
_SPEAKS = re.compile(rf"(?:^|(?<=[.,:] ))(?:the )?{_NAMED.pattern} (?:recommends|suggests|concludes|advises)\b")
_SCHEMES = {"GRADE": re.compile(r"\bGRADE\b"), "USPSTF": re.compile(r"\bUSPSTF\b")}
_ON_GRADING = re.compile(r"(?i)\b(?:rating|grading) schemes?|definitions?\b")


class Issuer(NamedTuple):
    label: str  # as the page names it
    year: int | None = None


class Issuers:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._names: dict[str, str] = {}
        self._schemes: dict[tuple[Issuer | None, str], bool] = {}

    def labelled(self, labels: Iterable[str]) -> Issuer | None:
        """On a page that compares guidelines, the one that a heading or a table's header names."""
        if self._is_summary:
            return None
        for label in labels:
            if found := _DATED_LABEL.fullmatch(label):
                if _NAMED.fullmatch(found["name"]) or _ABBREVIATED.fullmatch(found["name"]):
                    return Issuer(found["name"], int(found["year"]))
            elif (found := _NAMED.fullmatch(label)) and (" " in label or self._speaks(label)):
                return Issuer(found["name"])
        return None

    def body(self, issuer: Issuer | None, statement: str) -> str | None:
        speaker = None if issuer or self._is_summary else _SPEAKS.search(statement)
        name = issuer.label if issuer else speaker["name"] if speaker else None
        return self._in_full(name) if name else self._reading.document.publisher

    def scheme(self, issuer: Issuer | None, is_letter: bool) -> str | None:
        """The scheme that the issuer's own account of its grades names, if the grade can be of it."""
        name = "USPSTF" if is_letter else "GRADE"
        if (issuer, name) not in self._schemes:
            self._schemes[issuer, name] = (name == "USPSTF" and "USPSTF" in self._reading.document.text[:500]) or any(
                _ON_GRADING.search(block.path)
                and _SCHEMES[name].search(block.text)
                and self.labelled(block.path.split(PATH_SEPARATOR)) == issuer
                for block in self._reading.blocks
            )
        return name if self._schemes[issuer, name] else None

    @cached_property
    def _is_summary(self) -> bool:
        return "Guideline page" not in self._reading.document.document_types

    def _speaks(self, name: str) -> bool:
        """An abbreviation as a heading may be a disease, unless it also recommends something."""
        return any(f"{name} {verb}" in self._reading.document.text for verb in ("recommends", "suggests"))

    def _in_full(self, name: str) -> str:
        """Where a line reads "American College of Physicians (ACP)" or "ACP, American College of Physicians"."""
        if name not in self._names:
            short = re.escape(name)
            line = re.search(
                rf"(?m)^(?:([A-Z][^\n()]{{5,90}}) \({short}\)|{short}, ([^\n()]{{5,90}}))$", self._reading.document.text
            )
            self._names[name] = f"{line[1] or line[2]} ({name})" if line else name
        return self._names[name]
