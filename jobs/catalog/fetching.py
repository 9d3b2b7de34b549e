"""Bringing the open vocabularies, and what the terminology services say of the concepts in use, into the catalog."""

from collections.abc import Sequence
from pathlib import Path

from jobs.catalog import RECORDS, current_loads, load_terms
from jobs.catalog.compiled import compiled_catalog
from jobs.catalog.service_terms import SERVICES
from jobs.fetch.entries import Ask
from jobs.fetch.services.release import VocabularyRelease
from jobs.fetch.session import Fetching
from jobs.fetch.sources import Source, open_source
from lakehouse.store import Lakehouse
from ontology.vocabularies import read_vocabulary
from schemas.catalog import VocabularyLoad
from schemas.errors import UsageError
from schemas.home import Home

_IN_USE = """
    SELECT concept_id FROM study_interventions WHERE concept_id IS NOT NULL
    UNION SELECT concept_id FROM study_conditions WHERE concept_id IS NOT NULL
    ORDER BY 1
"""


def fetched_loads(home: Home) -> list[VocabularyLoad]:
    loads = current_loads(Lakehouse(home.lakehouse_uri))
    return [load for load in loads if load.origin.startswith(("http://", "https://"))]


def fetch_vocabularies(fetching: Fetching, names: Sequence[str]) -> None:
    """With no names, all that can be fetched. The services come last, since they add to the others' concepts."""
    known = [*(source.name for source in fetching.sources if source.adapter.release), *SERVICES]
    if unknown := sorted(set(names) - set(known)):
        raise UsageError(f"{unknown[0]} cannot be fetched; these can: {', '.join(known)}")
    for name in (name for name in known if not names or name in names):
        source = open_source(fetching.home, name)
        if source.adapter.release:
            _fetch_release(fetching, source)
        else:
            _ask_service(fetching, source)


def _fetch_release(fetching: Fetching, source: Source) -> None:
    home = fetching.home

    def load(file: Path) -> str:
        terms = read_vocabulary(source.name, file, home.settings.licences.held)
        loaded = load_terms(home, source.name, service.address, terms).loaded
        assert loaded
        return loaded.digest

    service = VocabularyRelease(source, load)
    is_loaded = any(each.kind == source.name for each in fetched_loads(home))
    ask = Ask(source=source.name, name="catalog", ids=(service.file_name,), extent="new" if is_loaded else "everything")
    fetching.ask(ask, service)


def _ask_service(fetching: Fetching, source: Source) -> None:
    home, lake = fetching.home, Lakehouse(fetching.home.lakehouse_uri)
    # Without what it said before, so that the same replies give the same terms.
    own = [load for load in fetched_loads(home) if load.kind == source.name]
    catalog = compiled_catalog(
        home, lake, [each for each in current_loads(lake) if each.kind != RECORDS and each not in own]
    )
    in_use = [concept for (code,) in fetching.views().query(_IN_USE).fetchall() if (concept := catalog.get(code))]

    def replies(name: str, ids: Sequence[str]) -> dict[str, bytes]:
        """Earlier replies stand where the service gives none now."""
        fetching.ask(Ask(source=name, name="catalog", ids=tuple(ids), followed=True))
        stored = fetching.views().query("SELECT lookup_id, content FROM lookups WHERE source = ?", [name])
        return dict(stored.fetchall())

    if terms := SERVICES[source.name](in_use, catalog, replies):
        load_terms(home, source.name, source.base_url, terms)
