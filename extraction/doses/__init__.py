"""Doses from labels, registry arms, papers, guidelines and plain text."""

import re
from collections.abc import Iterator

from extraction.doses.amounts import MAY_HOLD_AMOUNT, Amount, amounts, counted_amounts
from extraction.doses.drugs import LABEL_SOURCES, Drugs
from extraction.doses.passages import Regimen, heading_regimen, regimens
from extraction.doses.rows import completed, dose_row
from extraction.doses.tables import table_doses
from extraction.doses.wording import WORDS
from extraction.quantities import ending_at, folded
from extraction.reading import Reading
from extraction.sentences import Sentence
from schemas.documents import PATH_SEPARATOR, Block
from schemas.doses import Dose

_DOSAGE_SECTION = "34068-7"  # LOINC
_PAPERS = frozenset({"pmc", "pubmed"})
_METHODS = re.compile("^abstract|method|design|intervention|protocol|procedure|treatment", re.IGNORECASE)
_NOT_METHODS = re.compile("result|discussion|introduction|background|other abstract", re.IGNORECASE)
_NOT_HUMAN, _PREPARING, _GIVING, _NOT_DRUG = (
    re.compile(WORDS[name]) for name in ("not_human", "preparing", "giving", "not_drug")
)
_DOSING = re.compile(r"\bdos(?:e|age)s? (?:of|is)\b|administer")
_ALWAYS_A_DRUG = ("mg", "ug", "[IU]")  # grams and units also measure food, organs and scores
_PLACEBO_FOR = re.compile(
    r"(?:placebo (?:\w+ )?\(?(?:for|to|of|match\w+(?: to)?) |match\w+ placebo (?!or|and|plus))(?:[\w-]+ ){0,2}$"
)
_THEN_PLACEBO = re.compile(r"[ -](?:match\w+ )?placebo")
_LONGEST_OPENING = 200


def doses(reading: Reading) -> Iterator[Dose]:
    source = reading.document.source
    if source in _PAPERS and _NOT_HUMAN.search(folded(reading.document.title or "")):
        return
    drugs = Drugs(reading)
    openings: list[Block] = []  # the heading and the list items that a block stands under
    tables = set()
    for block in reading.blocks:
        if not _is_read(source, block):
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


def _is_read(source: str, block: Block) -> bool:
    if source in LABEL_SOURCES:
        return block.section_code == _DOSAGE_SECTION and block.block_type != "caption"
    if source == "ctgov":
        return block.path == "Arms and interventions"
    if source in _PAPERS:
        section = block.path.partition(PATH_SEPARATOR)[0]
        return bool(_METHODS.search(section)) and not _NOT_METHODS.search(section)
    return source not in ("gudid", "faers")


def _is_under(block: Block, opening: Block) -> bool:
    if opening.block_type == "heading":
        return block.block_type != "heading" and block.path == opening.path
    return block.depth > opening.depth


def _block_doses(reading: Reading, block: Block, drugs: Drugs, openings: list[Block]) -> Iterator[Dose]:
    low = folded(block.text)
    counts_units = drugs.is_label or reading.document.source == "text"
    if not MAY_HOLD_AMOUNT.search(low) and not (counts_units and any(counted_amounts(low))):
        return
    if reading.document.source in _PAPERS and _NOT_HUMAN.search(low) and not re.search("patients|participants", low):
        return
    above = [heading_regimen(folded(b.text[:_LONGEST_OPENING]), b.start_char) for b in reversed(openings)]
    defaults = [Regimen(population=r.population) for r in above if counts_units]
    own = drugs.own(block)
    other_until = 0  # in a label, the sentences just after another drug's dose may still be about that drug
    for sentence in reading.sentences(block):
        words = low[sentence.start - block.start_char : sentence.end - block.start_char]
        found = list(amounts(sentence.text, words)) or (list(counted_amounts(words)) if counts_units else [])
        if not found or _NOT_HUMAN.search(words) or words.startswith("other names:"):
            continue
        named = drugs.named(sentence.start, sentence.text, words)
        is_preparing = _PREPARING.search(words) and not (
            _DOSING.search(words) and not re.search("example|calculat", words)
        )
        is_giving = bool(_GIVING.search(words)) and not _NOT_DRUG.search(words)
        # Outside a label, an amount beside no drug belongs to the sentence's or the arm's, if there is only one.
        others = {n.drug.concept_id or n.drug.name.lower(): n.drug for n in named if n.drug.name.lower() != "placebo"}
        fallback = own if drugs.is_label or not others else next(iter(others.values())) if len(others) == 1 else None
        if sentence.start < other_until and "recommended" not in words and not any(drugs.is_own(n.drug) for n in named):
            fallback = None
        for amount, regimen in regimens(words, sentence.start, found, named, drugs.is_label):
            if (is_preparing and not regimen.frequency) or _is_placebo(words, amount, regimen):
                continue
            if drugs.is_label or _is_dose(sentence, amount, regimen, is_giving, own is not None):
                if drugs.is_label and regimen.drug:
                    names_own = any(drugs.is_own(n.drug) for n in named)
                    other_until = 0 if names_own else sentence.end + _LONGEST_OPENING
                regimen = completed(regimen, *defaults, Regimen(drug=None if amount.component else fallback))
                yield dose_row(reading, block, (sentence.start, sentence.end), sentence.start, amount, regimen)


def _is_placebo(low: str, amount: Amount, regimen: Regimen) -> bool:
    """A placebo that matches 10 mg of a drug holds none of it."""
    is_named = regimen.drug is not None and regimen.drug.name.lower() == "placebo"
    matches = ending_at(_PLACEBO_FOR, low, amount.start, _LONGEST_OPENING // 3) or _THEN_PLACEBO.match(low, amount.end)
    return is_named or bool(matches)


def _is_dose(sentence: Sentence, amount: Amount, regimen: Regimen, is_giving: bool, is_of_arm: bool) -> bool:
    """Outside a label's dosing section, something must show that the amount is given to someone."""
    unit = amount.unit or ""
    is_scheduled = bool(regimen.frequency or regimen.route or regimen.dose_type or regimen.duration)
    if not unit.startswith(_ALWAYS_A_DRUG):
        return (is_scheduled and (is_giving or bool(regimen.drug) or bool(regimen.frequency))) or (
            is_giving and bool(regimen.drug)
        )
    is_stated_alone = bool(regimen.population) and ":" in sentence.text[max(0, amount.start - 2) : amount.start]
    return is_giving or is_scheduled or is_of_arm or is_stated_alone or bool(regimen.drug)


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
