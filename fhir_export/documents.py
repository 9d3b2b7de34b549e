"""Where the facts came from: a document's Citation and text, and the Provenance of what was read from it."""

from base64 import b64encode
from hashlib import sha1

from fhir_export.codes import coded
from fhir_export.elements import Json, element, markdown, one_line, present, reference
from fhir_export.entries import canonical
from fhir_export.source import PUBLISHER, Source, identifiers
from retrieval.rows import Row


def citation(source: Source, entry: Row) -> Json:
    document = source.document
    is_periodical = document["source"] in ("pubmed", "pmc")
    form = element(
        publishedIn=element(title=one_line(document["publisher"])) if is_periodical else None,
        publicationDateText=None if source.study else str(document["year"] or ""),  # a study's year is its start
        copyright=markdown(document["licence"]),
    )
    types = [{"text": one_line(name)} for name in document["document_types"] if name.strip()]
    cited = element(
        identifier=identifiers(entry),
        currentState=present(document["retracted"] and coded("publication", "retracted")),
        title=present(element(text=markdown(document["title"]))),
        publicationForm=present(form),
        webLocation=present(element(url="%20".join((document["url"] or "").split()))),
        classification=present(types and {"type": coded("classification", "type"), "classifier": types}),
    )
    return element(
        url=canonical(entry["id"]),
        identifier=identifiers(entry),
        title=entry["title"],
        status=entry["status"],
        date=entry["last_updated"],
        publisher=PUBLISHER,
        relatedArtifact=[{"type": "documentation", "resourceReference": reference(source.text_address)}],
        citedArtifact=cited,
    )


def document_reference(source: Source, entry: Row) -> Json:
    """It holds the text itself, so that a quote can be checked from an export with no server at hand."""
    end = source.access.readable_end(source.document)
    text = source.snapshot.text(source.doc_id)[:end].encode()
    is_whole = end >= source.document["characters"]
    attachment = element(
        contentType="text/plain; charset=utf-8",
        data=b64encode(text).decode(),
        size=str(len(text)),
        hash=b64encode(sha1(text, usedforsecurity=False).digest()).decode(),
        title="The text that offsets count in" if is_whole else "Only the opening: the rest is under licence",
    )
    return element(
        identifier=identifiers(entry),
        version=source.document["version_id"],
        status=entry["status"],
        description=markdown(entry["description"]),
        content=[{"attachment": attachment}],
    )


def provenance(source: Source, entry: Row) -> Json:
    """An agent is one run of the software; the `activities` view has its versions and model."""
    agents = [{"type": "Device", "identifier": activity, "display": PUBLISHER} for activity in identifiers(entry)]
    return {
        "target": [reference(link) for link in entry["links"] if link != source.text_address],
        "recorded": entry["last_updated"],
        "agent": [{"type": coded("agent", "software"), "who": agent} for agent in agents],
        "entity": [{"role": "quotation", "what": reference(source.text_address)}],
    }
