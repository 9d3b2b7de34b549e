"""The marketed devices of a type, as their labelers describe them."""

from collections import Counter

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Cell, Cite, Section, Table, folded, joined, line, note, say
from briefing.scope import Scope
from briefing.topic import DRUGS
from retrieval.rows import Row

_TYPES = 12
_BRANDS = 5


class DeviceType(Struct):
    name: str  # its GMDN term
    records: int
    companies: int
    brands: list[Statement]  # a record of each company's brand with the most, then of others
    mri_safety: list[Statement]  # a record for each status, with the number that have it as `records`


class Devices(Struct):
    records: int
    types: list[DeviceType]
    types_not_shown: int


def gather(scope: Scope) -> Devices | None:
    """None for a topic that names no device."""
    wanted = [each for each in scope.topic.required if not each.is_finding]
    if not wanted or any(each.family in DRUGS or each.trials for each in wanted):
        return None
    worded = [
        set().union(
            *(scope.snapshot.chunk_index.with_all(part.words, "text") for part in each.parts),
            scope.naming.mentions(each),
        )
        for each in wanted
    ]
    candidates = [doc_id for doc_id in set.intersection(*worded) if doc_id.startswith("gudid:")]
    found = []
    for row in scope.snapshot.scan("devices", doc_id=candidates):
        # By its type or its brand. A description also names the devices that it is used with.
        for term in row["gmdn_terms"] or ["Type not stated"]:
            if all(each.is_worded_in(f"{term} {row['brand_name'] or ''}") for each in wanted):
                found.append((term, row))
    if not found and not any(each.family == "device" for each in wanted):
        return None
    types = sorted(grouped(found, lambda each: each[0]).items(), key=lambda each: -len(each[1]))
    shown = [_type(scope, name, [row for _, row in own]) for name, own in types[:_TYPES]]
    return Devices(len({row["doc_id"] for _, row in found}), shown, len(types[_TYPES:]))


def _type(scope: Scope, name: str, rows: list[Row]) -> DeviceType:
    models, statuses = (Counter(row[column] for row in rows) for column in ("brand_name", "mri_safety"))
    brands = sorted(firsts(rows, lambda row: row["brand_name"]), key=lambda row: -models[row["brand_name"]])
    leading = firsts(brands, lambda row: (row["company"] or "").casefold())
    brands = leading + [row for row in brands if row not in leading]
    return DeviceType(
        name,
        len(rows),
        len({(row["company"] or "").casefold() for row in rows}),
        [scope.cite.fact(row) for row in brands[:_BRANDS]],
        [
            scope.cite.fact(row, records=statuses[row["mri_safety"]])
            for row in firsts(rows, lambda row: row["mri_safety"])
            if row["mri_safety"]
        ],
    )


def _brand(record: Statement) -> str:
    is_withdrawn = (record["distribution_status"] or "").startswith("Not")
    return f"{record['brand_name']} ({record['company']}{'; this model is no longer sold' if is_withdrawn else ''})"


def lay_out(devices: Devices) -> Section:
    if not devices.records:
        return Section("devices", "Device records", [say("No device record in the corpus is of this type.")])
    rows: list[list[Cell]] = [
        [
            [each.name],
            [f"{each.records} from {phrases.counted(each.companies, 'company', 'companies')}"],
            joined((Cite(_brand(row), row) for row in each.brands), " · "),
            [line(Cite(f"{row['mri_safety']} ({row['records']})", row)) for row in each.mri_safety],
        ]
        for each in devices.types
    ]
    blocks: list[Block] = [
        note(
            "From the FDA's GUDID. A record is one model or size as its labeler describes it, "
            "and says nothing of how well it works or sells. The counts are of this corpus."
        ),
        *folded(Table("Device records", ["Type", "Records", "Some brands", "MRI safety"], rows), 5, "types"),
    ]
    if devices.types_not_shown:
        blocks.append(note(f"Not shown: {phrases.counted(devices.types_not_shown, 'rarer type')}."))
    return Section("devices", "Device records", blocks)
