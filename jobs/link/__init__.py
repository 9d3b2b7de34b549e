"""Documents to their mentions of concepts and of registered trials."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from extraction.gates import check_quotes
from extraction.reading import Reading
from extraction.statements import statements_of
from extraction.study_links import reported_study, study_links
from inference.encoder import open_encoder
from jobs.catalog import ensure_release, open_catalog
from jobs.catalog.releases import all_releases, keys_changed_since
from jobs.link.concept_vectors import concept_vectors
from jobs.link.fields import registry_names
from jobs.outages import failing_documents
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome, Rows, Version
from ontology.catalog import Catalog
from ontology.key_filter import Keys
from ontology.licences import is_open_name
from ontology.linking.linker import link as link_text
from ontology.linking.near_names import ConceptVectors, Name, near_mentions, unknown_names
from ontology.releases import may_affect
from ontology.statements import stated_names
from schemas.concepts import Mention
from schemas.documents import Block, Document, StatedTerm
from schemas.facts import Flag
from schemas.home import Home
from schemas.links import MentionRow, StudyLink
from schemas.model_server import ServerError
from schemas.settings import Settings

_NEAR = ", near names by "
_NearFinder = Callable[[str, Iterable[Name], Sequence[Mention]], Iterable[Mention]]


def link(batch: Batch) -> list[Outcome]:
    catalog, releases, stored = open_catalog(batch.home), all_releases(batch.lake), batch.stored
    settings, near = batch.home.settings, _near_finder(batch.home, catalog)
    has_restricted_text = bool(releases[-1].licences)

    @cache
    def changed_since(model: str) -> Keys | None:
        return keys_changed_since(releases, int(re.findall("[0-9]+", model)[0]))

    def links(version: Version) -> Rows | None:
        document, terms = stored.one(Document, version), stored.all(StatedTerm, version)
        earlier = batch.earlier.get(version.version_id)
        model = earlier.model if earlier else None
        is_alike = model and model.partition(_NEAR)[2] == _near_names_by(settings)
        changed = changed_since(model) if is_alike else None
        if changed is not None and not may_affect("\n".join([document.text, *(term.name for term in terms)]), changed):
            return None
        blocks = stored.all(Block, version)
        studies = study_links(document, blocks, terms)
        mentions = link_text(document.text, catalog, stated_names(statements_of(terms), catalog))
        if near:
            mentions = sorted(
                [*mentions, *near(document.text, registry_names(blocks, terms), mentions)],
                key=lambda each: each.start_char,
            )
        reading = Reading(document, blocks, study_id=reported_study(document, studies))
        rows = list(_mention_rows(reading, mentions))
        if has_restricted_text:
            _withhold_names(rows, catalog)
        check_quotes(rows, document.text)
        return {MentionRow: rows, StudyLink: studies}

    return batch.each(failing_documents(links))


def _near_finder(home: Home, catalog: Catalog) -> _NearFinder | None:
    if not home.settings.linking.near_names:
        return None
    concepts: ConceptVectors | ServerError
    try:
        concepts = concept_vectors(home, catalog)
    except ServerError as error:
        concepts = error

    def near(text: str, fields: Iterable[Name], mentions: Sequence[Mention]) -> Iterable[Mention]:
        if not (names := unknown_names(fields, mentions)):
            return ()
        if isinstance(concepts, ServerError):
            raise concepts.with_traceback(None)
        encode = open_encoder(home.settings.encoder).prepare(text[start:end] for start, end, _ in names)
        return near_mentions(text, names, encode, concepts)

    return near


def _mention_rows(reading: Reading, mentions: Sequence[Mention]) -> Iterator[MentionRow]:
    starts = [mention.start_char for mention in mentions]
    for block in reading.blocks:
        for mention in mentions[bisect_left(starts, block.start_char) : bisect_left(starts, block.end_char)]:
            yield MentionRow(
                **reading.cite(block, mention.start_char, mention.end_char, "mention", mention.quote),
                flags=() if mention.concept_id else (Flag.UNLINKED,),
                family=mention.family,
                concept_id=mention.concept_id,
                codes=mention.codes,
                confidence=mention.confidence,
                assertion=mention.assertion,
                matched_name=mention.matched_name,
                reasons=mention.reasons,
                candidates=mention.candidates,
            )


def _withhold_names(rows: list[MentionRow], catalog: Catalog) -> None:
    @cache
    def may_keep(concept_id: str, name: str) -> bool:
        concept = catalog.get(concept_id)
        return concept is not None and is_open_name(concept, name)

    for row in rows:
        if not (row.matched_name and row.candidates and may_keep(row.candidates[0], row.matched_name)):
            row.matched_name = None


def link_model(release: int, settings: Settings) -> str:
    near = _near_names_by(settings)
    return f"catalog release {release}" + (_NEAR + near if near else "")


def _near_names_by(settings: Settings) -> str:
    return f"{settings.encoder.model} {settings.encoder.revision}".strip() if settings.linking.near_names else ""


def _release_in_use(home: Home) -> str:
    return link_model(ensure_release(home).release, home.settings)


LINK = Stage("link", version=3, after="chunk", batch_size=4_000_000, process=link, model=_release_in_use)
