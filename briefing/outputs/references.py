"""The sources as RIS, which reference managers import."""

from briefing.citations import Source
from briefing.dossier import Dossier

_TYPES = {"pubmed": "JOUR", "pmc": "JOUR", "ctgov": "DATA", "gudid": "DATA", "dailymed": "GOVDOC", "openfda": "GOVDOC"}


def as_ris(dossier: Dossier) -> bytes:
    return "".join(_record(source, dossier) for source in dossier.sources.values()).encode()


def _record(source: Source, dossier: Dossier) -> str:
    kind = _TYPES.get(source.source, "GEN")
    fields = [
        ("TY", kind),
        ("TI", source.title or source.name),
        ("JO" if kind == "JOUR" else "PB", source.publisher),
        ("PY", source.year),
        ("DO", source.doi),
        ("AN", source.pmid or source.source_id),
        ("DB", source.source),
        ("UR", source.url),
        ("N1", "Retracted." if source.retracted else None),
        ("N1", source.licence and f"Licence: {source.licence}"),
        ("N1", f"From a dossier on {dossier.topic}. {dossier.notice}"),
    ]
    # A line break within a value would begin another field.
    return "".join(f"{tag}  - {' '.join(str(value).split())}\r\n" for tag, value in fields if value) + "ER  - \r\n\r\n"
