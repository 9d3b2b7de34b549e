"""Making a generation's indexes, moving the aliases, and removing what no reader can need."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from importlib import resources

import msgspec

from ontology.catalog import Catalog
from retrieval.opensearch.server import WRITE_SECONDS, Json, Server, hits_of
from retrieval.opensearch.states import CONTENTS, KINDS, Revision, State, file_parts
from retrieval.spelling import drug_names


def generations(server: Server) -> dict[str, Json]:
    """Oldest first, each with its indexes and their aliases."""
    prefix, found = server.settings.prefix, dict[str, Json]()
    for index, held in sorted(server.request("GET", f"{prefix}-*/_alias").items()):
        if named := re.fullmatch(rf"({prefix}-\d{{6}}-[0-9a-f]{{6}})-(?:{'|'.join(KINDS)})", index):
            found.setdefault(named[1], {})[index] = list(held["aliases"])
    return found


def begin_generation(server: Server, form: str, dimensions: int | None, catalog: Catalog) -> Revision:
    """Or goes on with one that an interrupted run began."""
    known = generations(server)
    for name, indexes in reversed(known.items()):
        if any(indexes.values()):
            break
        begun = len(indexes) == len(KINDS) and server.find("GET", f"{name}-files/_doc/form")
        if begun and begun["_source"]["form"] == form and not server.find("GET", Revision(name, 2).state_path):
            return Revision(name, 1)
        _drop(server, indexes)
    serial = max((int(name.split("-")[1]) for name in known), default=0) + 1
    revision = Revision(f"{server.settings.prefix}-{serial:06}-{secrets.token_hex(3)}", 1)
    for kind in KINDS:
        server.request("PUT", revision.index(kind), index_definition(server, kind, dimensions), WRITE_SECONDS)
    server.load(file_parts(revision, "catalog", catalog.path.read_bytes()))
    server.load(file_parts(revision, "drug_names", "\n".join(drug_names(catalog)).encode()))
    server.load([(revision.index("files"), "form", {"kind": "form", "form": form})])
    return revision


def index_definition(server: Server, kind: str, dimensions: int | None) -> Json:
    written = msgspec.json.decode(resources.files(__package__).joinpath("mappings.json").read_bytes())
    mappings = written.get(kind, written["entries"]) | {"dynamic": "strict"}
    mappings["properties"] |= written["shared"]
    settings = written["settings"] | {
        "number_of_shards": server.settings.shards if kind in ("rows", "chunks") else 1,
        "number_of_replicas": server.settings.replicas,
    }
    if kind == "chunks" and dimensions:
        mappings["properties"]["vector"] = written["vector"] | {"dimension": dimensions}
        # Vectors are kept in the source: rebuilt from the index, as by default, they can fail to read after an update.
        settings |= {"knn": True, "knn.derived_source.enabled": False}
    return {"settings": settings, "mappings": mappings}


def refresh(server: Server, revision: Revision) -> None:
    server.request("POST", f"{revision.index(*KINDS)}/_refresh", seconds=WRITE_SECONDS)


def delete(server: Server, index: str, query: Json) -> None:
    server.request("POST", f"{index}/_delete_by_query", {"query": query}, WRITE_SECONDS, refresh="true")


def make_live(server: Server, state: State) -> None:
    revision, number = state.revision, state.revision.number
    stored = {"kind": "state", "since": number, "until": number + 1, "state": state}
    server.request("PUT", revision.state_path, stored, WRITE_SECONDS, refresh="true")
    aliases = {revision.index(kind): f"{server.settings.prefix}-{kind}" for kind in KINDS}
    visible = {"bool": {"filter": revision.visible}}
    actions: list[Json] = [
        {"remove": {"index": index, "alias": alias}}
        for indexes in generations(server).values()
        for index, held in indexes.items()
        for alias in held
        if alias in aliases.values() and index not in aliases
    ]
    actions += ({"add": {"index": index, "alias": alias, "filter": visible}} for index, alias in aliases.items())
    server.request("POST", "_aliases", {"actions": actions}, WRITE_SECONDS)


def tidy(server: Server, live: Revision) -> None:
    """Removes what was replaced longer ago than the grace period. It touches nothing that a publish is writing."""
    files = live.index("files")
    published = {"bool": {"filter": [{"term": {"kind": "state"}}, {"range": {"since": {"lte": live.number}}}]}}
    hits = hits_of(server.search(files, {"query": published, "size": 10_000, "sort": ["since"]}))
    states = [msgspec.convert(hit["_source"]["state"], State) for hit in hits]
    limit = datetime.now(UTC) - timedelta(minutes=server.settings.grace_minutes)
    if not (settled := [state.revision.number for state in states if state.live_from <= limit]):
        return
    for name, indexes in generations(server).items():
        if name < live.generation:
            _drop(server, indexes)
    # The states go first, which tells a reader that has outlasted its own.
    ended = {"range": {"until": {"lte": settled[-1]}}}
    for index in (files, live.index(*CONTENTS)):
        if server.request("POST", f"{index}/_count", {"query": ended})["count"]:
            delete(server, index, ended)


def drop_all_but_live(server: Server) -> None:
    for indexes in generations(server).values():
        if not any(alias.startswith(f"{server.settings.prefix}-") for held in indexes.values() for alias in held):
            _drop(server, indexes)


def _drop(server: Server, indexes: Json) -> None:
    server.request("DELETE", ",".join(indexes), seconds=WRITE_SECONDS)
