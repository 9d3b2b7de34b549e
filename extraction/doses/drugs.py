"""The drugs that a document names, and the one that an amount is of where no words tie it to any."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from extraction.doses.amounts import Amount
from extraction.doses.wording import WORDS
from extraction.patterns import any_of, ending_at, folded
from extraction.reading import Reading
from schemas.documents import Block


class Drug(NamedTuple):
    name: str
    concept_id: str | None
    start: int | None = None  # in the document
    end: int | None = None


class Named(NamedTuple):
    """A drug in a passage, with offsets into the passage."""

    start: int
    end: int
    drug: Drug


# AZD9977, and the endings of generic names, for drugs that the catalog lacks.
_UNLISTED = re.compile(
    r"\b(?:(?!NCT)[A-Z]{2,5}-?\d{3,8}|[A-Z]\d{4,6}|[Pp]lacebo|[A-Za-z]{3,20}(?:mab|nib|gliflozin|tide|vir|stat|sartan|caine))\b"
)
# With ketoconazole, 5 mg: the other drug is a circumstance.
_CIRCUMSTANCE = re.compile(r"\b(?:with|taking|receiving|on|from|of|without|to) (?:\w+ ){0,2}$")
# 4 g of penicillin; r-hLH 150 IU: the amount is of something, though the catalog may not know it.
_OF_SOMETHING = re.compile(r" of (?!(?:the|body|actual|ideal|lean|total|study)\b)")
_WORD_BEFORE = re.compile(r"(?<![\w-])(?<!\d )(?P<word>[a-z][\w-]{1,30}) \(?$")
_NO_NAME = re.compile(
    "|".join(WORDS[name] for name in ("between", "giving", "person", "grammar")) + r"|\w+(?:ed|ly|ing)"
)
_REGISTERED = re.compile(
    r"^Intervention: (?P<own>.{1,200}?)\. Type: |Receives: [\w ]{1,25}: (?P<received>[^;]{1,200}?)"
    r"(?:; \w+: [^;.]{0,30}[Pp]lacebo[^;.]{0,30})?\.(?: Description|$)"
)
_BYSTANDER = re.compile(WORDS["bystander"])
_MIXTURE = re.compile(",| and ", re.IGNORECASE)
_NEIGHBOURS = 8  # drugs weighed on either side of an amount, so that a long list stays linear


class Drugs:
    """The drugs of one document."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.is_label = reading.document.is_label

    def named(self, start: int, text: str, low: str) -> list[Named]:
        found = [
            (m.start_char - start, m.end_char - start, m.concept_id)
            for m in self._reading.mentions_in(start, start + len(text))
            if m.family == "drug" or (m.family == "drug_class" and not self.is_label)
        ]
        taken = {at for first, last, _ in found for at in range(first, last)}
        own = self._labelled.concept_id if self._labelled else None
        for pattern, where, concept in ((self._products, low, own), (_UNLISTED, text, None)):
            for match in pattern.finditer(where) if pattern else ():
                if taken.isdisjoint(range(*match.span())):
                    found.append((*match.span(), concept))
                    taken.update(range(*match.span()))
        return [
            Named(a, b, Drug(text[a:b], concept, start + a, start + b))
            for a, b, concept in sorted(found, key=lambda f: f[0])
        ]

    def own(self, block: Block) -> Drug | None:
        """The label's drug, or the one drug of a registry's arm or intervention."""
        if self._reading.document.source != "ctgov":
            return self._labelled
        if not (found := _REGISTERED.search(block.text)):
            return None
        start, end = found.span("own" if found["own"] else "received")
        name = block.text[start:end]
        named = self.named(block.start_char + start, name, folded(name))
        if len({n.drug.concept_id or n.drug.name for n in named}) == 1:
            return named[0].drug
        is_drug = (
            not named
            and "+" not in name
            and re.search("Type: (?:drug|biological)|Receives: (?:Drug|Biological)", block.text)
        )
        return Drug(name, None, block.start_char + start, block.start_char + end) if is_drug else None

    def implied(self, own: Drug | None, low: str, amount: Amount, named: Sequence[Named]) -> Drug | None:
        """For an amount that is tied to no drug: the label's, the arm's or the sentence's, if it has no rival."""
        if amount.component or is_claimed(low, amount):
            return None
        at = bisect_left(named, amount.start, key=lambda n: n.start)
        named = named[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
        if self.is_label:
            is_mass = not (amount.unit or "").startswith(("{", "mL"))
            is_of_a_part = is_mass and own is not None and _MIXTURE.search(own.name)
            return None if is_of_a_part or self.has_rival(low, named) else own
        stated = [n.drug for n in named if n.start < amount.start]
        rivals = [
            drug for drug in (own, *(n.drug for n in named)) if drug and not _BYSTANDER.fullmatch(drug.name.lower())
        ]
        is_alone = len({drug.concept_id or drug.name.lower() for drug in rivals}) == 1
        return next((drug for drug in (*stated, own) if drug in rivals), None) if is_alone else None

    def has_rival(self, low: str, named: Sequence[Named]) -> bool:
        """Whether a label's words name another drug, other than as a circumstance."""
        return any(not self.is_own(n.drug) and not is_circumstance(low, n) for n in named)

    def is_own(self, drug: Drug) -> bool:
        """Whether it is the label's, by concept or by name."""
        if not self._labelled:
            return False
        name = folded(drug.name)
        is_named = name in folded(self._labelled.name) or bool(self._products and self._products.match(name))
        return is_named or (drug.concept_id is not None and drug.concept_id == self._labelled.concept_id)

    @cached_property
    def _labelled(self) -> Drug | None:
        terms = self._reading.terms if self.is_label else ()
        name = next((t.name for kind in ("generic_name", "product") for t in terms if t.kind == kind), None)
        if not name:
            return None
        title = self._reading.document.title or ""
        at = self._reading.document.text.rfind(name, 0, len(title))
        mentions = self._reading.mentions_in(at, at + len(name)) if at >= 0 else ()
        concepts = {m.concept_id for m in mentions if m.family == "drug" and m.concept_id}
        return Drug(name, concepts.pop() if len(concepts) == 1 and not _MIXTURE.search(name) else None)

    @cached_property
    def _products(self) -> re.Pattern[str] | None:
        names = [
            folded(t.name[:60]).replace("*", "") for t in self._reading.terms if t.kind == "product" and self.is_label
        ]
        return re.compile(rf"\b{any_of(names)}\b") if any(names) else None


def is_circumstance(low: str, named: Named) -> bool:
    return ending_at(_CIRCUMSTANCE, low, named.start, 40) is not None


def is_claimed(low: str, amount: Amount) -> bool:
    before = ending_at(_WORD_BEFORE, low, amount.start, 40)
    return bool(_OF_SOMETHING.match(low, amount.end) or (before and not _NO_NAME.fullmatch(before["word"])))
