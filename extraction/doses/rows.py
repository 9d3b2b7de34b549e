"""Makes a row of an amount and its regimen."""

import re

from extraction.doses.amounts import Amount
from extraction.doses.passages import Regimen
from extraction.patterns import ending_at
from extraction.quantities import is_ambiguous_number
from extraction.reading import Reading
from schemas.documents import Block
from schemas.doses import Dose, DoseFlag
from schemas.facts import Flag

_RATE = re.compile(r"/(?:d|h|min|wk|mo)\b")
# Some labels space out their digits, so that 0.25 mg is printed 0 . 2 5 mg.
_SCATTERED = re.compile(r"(?:(?<![\w.])\d ?[.,] (?:\d )*(?<!\d[.,] )\d.|\d \. ?\d.|(?<![\w.])(?<![a-z] )\d \d )$")
_LIST_OR_DECIMAL = re.compile(r"[1-9]\d?,\d\d (?:or|and) \d+ ")  # 8,12 or 16 units
_SCATTERED_REACH = 16
_QUOTE_REACH = 600  # characters on either side of the amount, in a sentence or row that runs on


def completed(regimen: Regimen, *defaults: Regimen) -> Regimen:
    for default in defaults:
        if regimen.frequency:  # 20 mg once daily, under "Daily dose", is as it says
            default = default._replace(is_daily_total=False)
        regimen = Regimen._make(own or given for own, given in zip(regimen, default, strict=True))
    return regimen


def dose_row(
    reading: Reading, block: Block, quoted: tuple[int, int], offset: int, amount: Amount, regimen: Regimen
) -> Dose:
    text, drug, lasting, people = reading.document.text, regimen.drug, regimen.duration, regimen.population
    start, end = offset + amount.start, offset + amount.end
    # 30 mg/day every 8 hours is not 30 mg three times.
    often = None if regimen.is_daily_total or _RATE.search(amount.unit or "") else regimen.frequency
    is_scattered = ending_at(_SCATTERED, text, start + len("5 "), _SCATTERED_REACH) is not None
    printed = text[start:end]
    is_ambiguous = bool(_LIST_OR_DECIMAL.match(printed)) or any(
        map(is_ambiguous_number, re.findall(r"[\d.]+", printed))
    )
    checks = {
        Flag.UNKNOWN_UNIT: amount.unit is None,
        Flag.REVERSED_RANGE: amount.value_max is not None and amount.value > amount.value_max,
        Flag.UNREAD_NUMBER: is_scattered or is_ambiguous,
        DoseFlag.UNASSIGNED_COMPONENT: amount.component is not None and drug is None,
    }
    population = text[slice(*people)] if people else None
    says = "dose", drug and drug.name, amount.value, amount.value_max, amount.unit, often and often.least, population
    return Dose(
        **reading.cite(block, max(quoted[0], start - _QUOTE_REACH), min(quoted[1], end + _QUOTE_REACH), *says),
        flags=[flag for flag, failed in checks.items() if failed],
        drug=drug.name if drug else None,
        concept_id=drug.concept_id if drug else None,
        drug_start=drug.start if drug else None,
        drug_end=drug.end if drug else None,
        amount=amount.value,
        amount_max=amount.value_max,
        unit=amount.unit,
        is_daily_total=(amount.unit or "").endswith("/d")
        or (regimen.is_daily_total and not _RATE.search(amount.unit or "")),
        route=regimen.route,
        frequency_per_day=often.least if often else None,
        frequency_per_day_max=often.most if often else None,
        frequency_text=text[often.start : often.end] if often else None,
        duration_days=lasting.least if lasting else None,
        duration_days_max=lasting.most if lasting else None,
        duration_text=text[lasting.start : lasting.end] if lasting else None,
        population=population,
        population_start=people[0] if people else None,
        population_end=people[1] if people else None,
        dose_type=regimen.dose_type,
        amount_text=printed,
        amount_text_start=start,
        amount_text_end=end,
    )
