import sys
from argparse import Namespace

from msgspec import structs

from cli.printing import print_json, printable
from jobs.catalog import current_loads, load_vocabulary, open_catalog, unload_vocabulary, update_catalog
from jobs.catalog.releases import ReleaseReport, current_release
from lakehouse.store import Lakehouse
from ontology.catalog import Catalog
from ontology.licences import licence_of, redacted
from schemas.concepts import Concept
from schemas.errors import MedkgError
from schemas.home import Home

_LISTED = 25  # names or members of one concept; --json has them all


def main(home: Home, options: Namespace) -> int:
    match options.action:
        case "load":
            _report(load_vocabulary(home, options.kind, options.path), options.json)
        case "update":
            return _update(home, options)
        case "unload":
            _report(unload_vocabulary(home, options.name), options.json)
        case "list":
            _list(home, options.json)
        case "search":
            _search(home, " ".join(options.query), options.top_k, options.json)
        case "show":
            _show(home, " ".join(options.concept), options.json)
    return 0


def _update(home: Home, options: Namespace) -> int:
    """A home that has never fetched a vocabulary makes no request unless it is told to."""
    from cli.fetching import announcer
    from jobs.catalog.fetching import fetch_vocabularies, fetched_loads
    from jobs.fetch.session import Fetching

    before, succeeded = current_release(Lakehouse(home.lakehouse_uri)), True
    names = options.fetch if options.fetch is not None else [load.kind for load in fetched_loads(home)]
    if options.fetch is not None or (names and not options.offline):
        fetching = Fetching(home, announcer(sys.stderr if options.json else sys.stdout))
        fetch_vocabularies(fetching, names)
        succeeded = fetching.succeeded
    report = update_catalog(home)
    report.is_new = not before or report.release != before.release
    _report(report, options.json)
    if options.fetch is None and not names and not options.offline and not options.json:
        print("`med catalog update --fetch` also downloads the open vocabularies, from then on.", file=sys.stderr)
    return 0 if succeeded else 1


def _report(report: ReleaseReport, as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    if report.loaded and report.is_new:
        print(f"Loaded {report.loaded.terms:,} terms from {report.loaded.origin}")
    for load in report.removed:
        print(f"Removed the {load.terms:,} terms loaded earlier from {load.origin}")
    next_step = "`med run` links the documents that it affects" if report.is_new else "nothing changed"
    print(f"Release {report.release} has {report.concepts:,} concepts; {next_step}.")


def _list(home: Home, as_json: bool) -> None:
    lake = Lakehouse(home.lakehouse_uri)
    release, loads = current_release(lake), current_loads(lake)
    if as_json:
        print_json({"release": release and release.release, "loads": loads})
        return
    print(
        f"Release {release.release}: {release.concepts:,} concepts"
        if release
        else "No release yet; `med run` makes the first."
    )
    print("  default")
    for load in loads:
        print(f"  {load.kind}: {load.terms:,} terms from {load.origin} ({licence_of(load.kind).terms})")


def _search(home: Home, query: str, limit: int, as_json: bool) -> None:
    concepts = [redacted(concept, home.settings.licences.held) for concept in open_catalog(home).search(query, limit)]
    if as_json:
        print_json([_described(concept) for concept in concepts])
        return
    width = max((len(concept.concept_id) for concept in concepts), default=0)
    print(
        "\n".join(printable(f"{c.concept_id:<{width}}  {c.family:<13} {c.label}") for c in concepts) or "Nothing found."
    )


def _show(home: Home, wanted: str, as_json: bool) -> None:
    catalog, held = open_catalog(home), home.settings.licences.held
    found = catalog.with_code(wanted) if ":" in wanted else catalog.search(wanted, 1)
    if not found:
        raise MedkgError(f"the catalog has no {wanted!r}; try `med catalog search`")
    concept = redacted(found[0], held)
    below = [code for code in catalog.descendants(concept.concept_id) if code != concept.concept_id]
    shown = _described(concept) | {
        "parents": _labels(catalog, concept.parents, held),
        "descendants": _labels(catalog, below, held),
    }
    if as_json:
        print_json(shown)
        return
    for name, value in shown.items():
        if isinstance(value, dict):
            value = [f"{label} ({code})" for code, label in value.items()]
        if isinstance(value, list):
            value = "; ".join(value[:_LISTED]) + (
                f"; and {len(value) - _LISTED:,} more" if len(value) > _LISTED else ""
            )
        if value:
            print(printable(f"{name.replace('_', ' '):<17}{value}"))


def _described(concept: Concept) -> dict[str, object]:
    def codes(relation: str) -> list[str]:
        return list(dict.fromkeys(code.curie for code in concept.codes if code.relation == relation))

    return {name: value for name, value in structs.asdict(concept).items() if isinstance(value, str)} | {
        "synonyms": list(dict.fromkeys(name.text for name in concept.synonyms)),
        "codes": codes("exact"),
        "retired_codes": codes("retired"),
        "cross_references": codes("cross_reference"),
    }


def _labels(catalog: Catalog, codes: tuple[str, ...] | list[str], held: tuple[str, ...]) -> dict[str, str]:
    return {code: redacted(concept, held).label for code in codes if (concept := catalog.get(code))}
