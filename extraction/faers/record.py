"""A FAERS report as openFDA gives it, with its ICH E2B codes put into words."""

import re
from typing import Any, NamedTuple

import msgspec

from extraction.canonical import canonical
from schemas.errors import BadInputError
from schemas.faers import DrugRole

_ROLES: dict[str | None, DrugRole] = {"1": "suspect", "2": "concomitant", "3": "interacting"}
_SERIOUS: dict[str | None, bool] = {"1": True, "2": False}
_SERIOUSNESS = {
    "seriousnessdeath": "death",
    "seriousnesslifethreatening": "life-threatening",
    "seriousnesshospitalization": "hospitalization",
    "seriousnessdisabling": "disability",
    "seriousnesscongenitalanomali": "congenital anomaly",
    "seriousnessother": "other",
}
_SEXES = {"1": "male", "2": "female"}
_AGE_UNITS = {"800": "decades", "801": "years", "802": "months", "803": "weeks", "804": "days", "805": "hours"}
_REPORTERS = {"1": "physician", "2": "pharmacist", "3": "other health professional", "4": "lawyer", "5": "consumer"}
_OUTCOMES = {
    "1": "recovered",
    "2": "recovering",
    "3": "not recovered",
    "4": "recovered with sequelae",
    "5": "fatal",
    "6": "unknown",
}
_ROUTES = {
    "030": "intramuscular",
    "040": "intravenous bolus",
    "041": "intravenous drip",
    "042": "intravenous",
    "047": "ophthalmic",
    "048": "oral",
    "055": "inhalation",
    "058": "subcutaneous",
    "061": "topical",
    "062": "transdermal",
    "065": "unknown",
}
_AGE = re.compile(r"[0-9]{1,6}(?:\.[0-9]+)?")


class Drug(NamedTuple):
    drug: str | None
    role: DrugRole | None
    active_substance: str | None
    indication: str | None
    dose_text: str | None
    route: str | None


class Reaction(NamedTuple):
    term: str
    outcome: str | None


class Report(NamedTuple):
    report_id: str
    version: str
    received: str | None
    updated: str | None
    country: str | None
    reporter: str | None
    serious: bool | None
    seriousness: list[str]
    sex: str | None
    age: str | None
    age_unit: str | None
    drugs: dict[str, Drug]  # by JSON pointer
    reactions: dict[str, Reaction]


def read_report(content: bytes) -> Report:
    try:
        report = msgspec.json.decode(content, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"not a FAERS report: {error}") from error
    patient = report.get("patient")
    if not (report_id := _text(report, "safetyreportid")) or not isinstance(patient, dict):
        raise BadInputError("not a FAERS report: it needs `safetyreportid` and `patient`")
    age = _AGE.fullmatch(_text(patient, "patientonsetage") or "")
    return Report(
        report_id=report_id,
        version=_text(report, "safetyreportversion") or "",
        received=_date(report, "receivedate"),
        updated=_date(report, "receiptdate"),
        country=_text(report, "occurcountry"),
        reporter=_coded(report.get("primarysource"), "qualification", _REPORTERS),
        serious=_SERIOUS.get(_text(report, "serious")),
        seriousness=[words for key, words in _SERIOUSNESS.items() if _text(report, key) == "1"],
        sex=_SEXES.get(_text(patient, "patientsex") or ""),
        age=age[0] if age else None,
        age_unit=_coded(patient, "patientonsetageunit", _AGE_UNITS) if age else None,
        drugs={at: drug for at, item in _items(patient, "drug").items() if any(drug := _drug(item))},
        reactions={
            at: Reaction(term, _coded(item, "reactionoutcome", _OUTCOMES))
            for at, item in _items(patient, "reaction").items()
            if (term := _text(item, "reactionmeddrapt"))
        },
    )


def _drug(item: Any) -> Drug:
    return Drug(
        drug=_text(item, "medicinalproduct"),
        role=_ROLES.get(_text(item, "drugcharacterization")),
        active_substance=_text(item.get("activesubstance"), "activesubstancename"),
        indication=_text(item, "drugindication"),
        dose_text=_text(item, "drugdosagetext"),
        route=_coded(item, "drugadministrationroute", _ROUTES),
    )


def _items(patient: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
    items = patient.get(key) or []
    if isinstance(items, dict):
        return {f"/patient/{key}": items}
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadInputError(f"not a FAERS report: /patient/{key} is not a list of objects")
    return {f"/patient/{key}/{index}": item for index, item in enumerate(items)}


def _text(holder: Any, key: str) -> str | None:
    value = holder.get(key) if isinstance(holder, dict) else None
    return canonical(str(value)) or None if isinstance(value, str | int | float) else None


def _coded(holder: Any, key: str, words: dict[str, str]) -> str | None:
    code = _text(holder, key)
    return code and words.get(code, f"code {code}")


def _date(holder: Any, key: str) -> str | None:
    """20050127 is 2005-01-27, and 200501 is 2005-01."""
    date = _text(holder, key)
    return "-".join(filter(None, [date[:4], date[4:6], date[6:]])) if date and date.isdecimal() else date
