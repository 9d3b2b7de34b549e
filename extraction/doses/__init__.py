"""Doses from labels, registry arms, papers, guidelines and plain text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extraction.doses.amounts import MAY_HOLD_AMOUNT, Amount, amounts, counted_amounts
from extraction.doses.drugs import Drug, Drugs
from extraction.doses.passages import Regimen, heading_population, regimens
from extraction.doses.rows import completed, dose_row
from extraction.doses.tables import table_doses
from extraction.doses.wording import WORDS
from extraction.label_sections import DOSAGE
from extraction.patterns import ending_at, folded
from extraction.reading import Reading
from schemas.documents import PATH_SEPARATOR, Block, Document
from schemas.doses import Dose

_METHODS = re.compile("^abstract|method|design|intervention|protocol|procedure|treatment", re.IGNORECASE)
_NOT_METHODS = re.compile("result|discussion|introduction|background|other abstract", re.IGNORECASE)
_NOT_HUMAN, _PREPARING, _GIVING, _NOT_DRUG = (
    re.compile(WORDS[name]) for name in ("not_human", "preparing", "giving", "not_drug")
)
_DOSING = re.compile(r"\bdos(?:e|age)s? (?:of|is)\b|administer")
_DOSE = re.compile(r"\bdos(?:e|age)s?\b")
_PACKAGING = re.compile(f"{WORDS['form']}|{WORDS['container']}")
_ALWAYS_A_DRUG = ("mg", "ug", "[IU]")  # grams and units also measure food, organs and scores
_PLACEBO_FOR = re.compile(
    r"(?:placebo (?:\w+ )?\(?(?:for|to|of|match\w+(?: to)?) |match\w+ placebo (?!or|and|plus))"
    r"(?:[\w-]+:? ){0,2}(?:[\d.]{1,6} ?mg(?:,| and| or) ){0,3}$"
)
_THEN_PLACEBO = re.compile(r"[ -](?:match\w+ )?placebo")
_LONGEST_OPENING, _NEAR = 200, 40  # characters


def doses(reading: Reading) -> Iterator[Dose]:
    source = reading.document.source
    if reading.document.is_paper and _NOT_HUMAN.search(folded(reading.document.title or "")):
        return
    drugs = Drugs(reading)
    openings: list[Block] = []  # the heading and the list items that a block stands under
    tables = set()
    for block in reading.blocks:
        if not _is_read(reading.document, block):
            continue
        while openings and not _is_under(block, openings[-1]):
            openings.pop()
        if block.block_type == "table":
            tables.add(block.table_id)
        elif block.block_type != "title" or source == "text":
            found = list(_block_doses(reading, block, drugs, openings))
            yield from _without_repeats(found) if source == "ctgov" else found
        if block.block_type == "heading" or (block.text.endswith(":") and len(block.text) < _LONGEST_OPENING):
            openings.append(block)
    for table in reading.tables if tables else ():
        if table.block.table_id in tables:
            yield from table_doses(reading, table, drugs)


def _is_read(document: Document, block: Block) -> bool:
    if document.is_label:
        return block.section_code == DOSAGE and block.block_type != "caption"
    if document.source == "ctgov":
        return block.path == "Arms and interventions"
    if document.is_paper:
        return _is_methods(block.path.partition(PATH_SEPARATOR)[0])
    return document.source not in ("gudid", "faers")


@lru_cache(maxsize=1 << 8)
def _is_methods(section: str) -> bool:
    return bool(_METHODS.search(section)) and not _NOT_METHODS.search(section)


def _is_under(block: Block, opening: Block) -> bool:
    if opening.block_type == "heading":
        return block.block_type != "heading" and block.path == opening.path
    return block.depth > opening.depth


def _block_doses(reading: Reading, block: Block, drugs: Drugs, openings: list[Block]) -> Iterator[Dose]:
    low = folded(block.text)
    counts_units = drugs.is_label or reading.document.source == "text"
    if not MAY_HOLD_AMOUNT.search(low) and not (counts_units and any(counted_amounts(low))):
        return
    if reading.document.is_paper and _NOT_HUMAN.search(low) and not re.search("patients|participants", low):
        return
    above = reversed(openings) if counts_units else ()
    defaults = [Regimen(population=heading_population(folded(b.text[:_LONGEST_OPENING]), b.start_char)) for b in above]
    own = drugs.own(block)
    other_until = 0  # in a label, the sentences just after another drug's dose may still be about that drug
    for sentence in reading.sentences(block):
        words = low[sentence.start - block.start_char : sentence.end - block.start_char]
        found = list(amounts(sentence.text, words)) or (list(counted_amounts(words)) if counts_units else [])
        if not found or _NOT_HUMAN.search(words) or words.startswith("other names:"):
            continue
        named = drugs.named(sentence.start, sentence.text, words)
        may_be_drug = not _NOT_DRUG.search(words)
        is_giving = may_be_drug and bool(_GIVING.search(words))
        is_expected = own is not None or (counts_units and may_be_drug)
        is_about_product = _is_preparing(words) or (not is_giving and _PACKAGING.search(words))
        names_own = any(drugs.is_own(n.drug) for n in named)
        is_of_other = sentence.start < other_until and "recommended" not in words and not names_own
        given: list[Drug] = []
        for amount, regimen in regimens(words, sentence.start, found, named, drugs.is_label):
            is_regular = regimen.frequency or regimen.is_daily_total or (amount.unit or "").endswith("/d")
            if (is_about_product and not is_regular) or _is_placebo(words, amount, regimen.drug or own):
                continue
            if drugs.is_label or _is_dose(words, amount, regimen, is_giving, is_expected):
                implied = None if is_of_other or regimen.drug else drugs.implied(own, words, amount, named)
                regimen = completed(regimen, *defaults, Regimen(drug=implied))
                given += [regimen.drug] if regimen.drug else []
                yield dose_row(reading, block, (sentence.start, sentence.end), sentence.start, amount, regimen)
        if drugs.is_label and given:
            other_until = 0 if any(map(drugs.is_own, given)) else sentence.end + _LONGEST_OPENING


def _is_preparing(low: str) -> bool:
    return bool(_PREPARING.search(low)) and not (_DOSING.search(low) and not re.search("example|calculat", low))


def _is_placebo(low: str, amount: Amount, drug: Drug | None) -> bool:
    """A placebo that matches 10 mg of a drug holds none of it."""
    is_named = drug is not None and drug.name.lower() == "placebo"
    matches = ending_at(_PLACEBO_FOR, low, amount.start, _LONGEST_OPENING // 3) or _THEN_PLACEBO.match(low, amount.end)
    return is_named or bool(matches)


def _is_dose(low: str, amount: Amount, regimen: Regimen, is_giving: bool, is_expected: bool) -> bool:
    """Outside a label's dosing section, something must show that the amount is given to someone."""
    is_scheduled = bool(regimen.frequency or regimen.route or regimen.dose_type or regimen.duration)
    if (amount.unit or "").startswith(_ALWAYS_A_DRUG):
        return is_giving or is_scheduled or is_expected or bool(regimen.drug)
    is_called_a_dose = _DOSE.search(low, max(0, amount.start - _NEAR), amount.end + _NEAR)
    return bool(regimen.frequency) or is_scheduled + is_giving + bool(regimen.drug or is_called_a_dose) > 1


def _without_repeats(found: list[Dose]) -> list[Dose]:
    """An arm's name, its intervention's name and its description often state one dose three times."""

    def details(dose: Dose) -> set[object]:
        stated = dose.route, dose.frequency_per_day, dose.duration_days, dose.population, dose.dose_type
        return {(index, value) for index, value in enumerate(stated) if value is not None}

    kept: dict[object, list[Dose]] = {}
    for dose in sorted(found, key=lambda dose: -len(details(dose))):
        same = kept.setdefault(
            (dose.concept_id or (dose.drug or "").lower(), dose.amount, dose.amount_max, dose.unit), []
        )
        if not any(details(dose) <= details(other) for other in same):
            same.append(dose)
    return sorted((dose for same in kept.values() for dose in same), key=lambda dose: dose.amount_text_start)
