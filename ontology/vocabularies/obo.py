"""MONDO, HPO, DOID and other ontologies, as OBO text or OBO Graphs JSON."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ontology.vocabularies.curies import curie, family_of
from ontology.vocabularies.delimited import whole_lines
from ontology.vocabularies.files import cut_short, open_bytes, wrong_kind
from schemas.concepts import Name, NameKind, Term

_EXPECTED = "an ontology in OBO format or OBO Graphs JSON"
_TAG = re.compile(r"([\w-]+):\s*(.*)")  # is_a: HP:0011025 ! Abnormal physiology
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*([A-Z]*)\s*([^\s\[]*)')  # "CHF" EXACT abbreviation []
_TRAILER = re.compile(r"(?<!\s)\s++(?:\{[^{}=]*+=[^{}]*+\}|! .*)")
_EXACT_MATCH = re.compile(r"(?:skos:)?exactMatch\s+(\w+:[^\s/]+)(?:\s|$)")
_GRAPH_SCOPES = {"hasExactSynonym": "EXACT", "hasRelatedSynonym": "RELATED"}
_GRAPH_REPLACED_BY = "IAO_0100001"


def read(path: Path) -> Iterator[Term]:
    with open_bytes(path) as stream:
        is_json = stream.read(64).removeprefix(BOM_UTF8).lstrip().startswith(b"{")
    terms = _read_graphs(path) if is_json else _read_stanzas(path)
    dangling: set[str] = set()
    defined: set[str] = set()
    for term in terms:
        defined.add(term.code)
        dangling.update(term.parents)
        yield term
    if not defined:
        raise wrong_kind(path, _EXPECTED, "it holds no terms")
    if not is_json:
        _check_complete(path, defined, dangling - defined)


def _check_complete(path: Path, defined: set[str], missing: set[str]) -> None:
    """A release lists its terms in order, so parents that sort after the last one were cut off."""
    last = max(defined)
    prefix = last.partition(":")[0]
    lost = sorted(code for code in missing if code > last and code.startswith(f"{prefix}:"))
    if lost and next(whole_lines(path)).startswith("format-version:"):
        raise cut_short(path, f"it ends at {last}, before the parent term {lost[0]}")


def _read_stanzas(path: Path) -> Iterator[Term]:
    tags: defaultdict[str, list[str]] | None = None
    for line in whole_lines(path):
        line = line.strip()
        if line.startswith("["):
            if tags is not None:
                yield from _stanza_terms(path, tags)
            tags = defaultdict(list) if line == "[Term]" else None
        elif tag := _TAG.fullmatch(line):
            if tags is not None:
                tags[tag[1]].append(tag[2])
        elif line and not line.startswith("!"):
            raise wrong_kind(path, _EXPECTED, f"{line[:40]!r} is not a tag and a value")
    if tags is not None:
        if not tags["name"] and not tags["is_obsolete"]:
            raise cut_short(path, "its last term has no name")
        yield from _stanza_terms(path, tags)


def _stanza_terms(path: Path, tags: defaultdict[str, list[str]]) -> Iterator[Term]:
    def codes(values: Iterable[str]) -> tuple[str, ...]:
        return tuple(curie(value.split()[0]) for value in values if value)

    if not codes(tags["id"]):
        raise cut_short(path, "a term has no id")
    code = codes(tags["id"])[0]
    label = _unescaped(_TRAILER.sub("", tags["name"][0])) if tags["name"] else ""
    synonyms = (found.groups() for value in tags["synonym"] if (found := _SYNONYM.match(value)))
    xrefs = [xref for xref in tags["xref"] if "://" not in xref.partition(" ")[0]]
    exact = codes(xref for xref in xrefs if '"MONDO:equivalentTo"' in xref)
    exact += codes(found[1] for value in tags["property_value"] if (found := _EXACT_MATCH.match(value)))
    yield Term(
        code,
        family_of(code),
        label,
        synonyms=tuple(
            Name(_unescaped(text), kind) for text, scope, type_ in synonyms if (kind := _name_kind(scope, type_))
        ),
        parents=codes(tags["is_a"]),
        same_as=exact,
        cross_references=tuple(xref for xref in codes(xrefs) if xref not in exact),
        retired=any(value.startswith("true") for value in tags["is_obsolete"]),
        replaced_by=next(iter(codes(tags["replaced_by"])), None),
    )
    for former in codes(tags["alt_id"]):
        yield Term(former, family_of(code), label, retired=True, replaced_by=code)


def _name_kind(scope: str, synonym_type: str) -> NameKind | None:
    """Broader and narrower synonyms name other things, and withdrawn ones name nothing."""
    synonym_type = synonym_type.lower()
    if scope in ("BROAD", "NARROW") or synonym_type.endswith(("obsolete_synonym", "deprecated", "exclude", "dubious")):
        return None
    if scope != "EXACT":
        return "related"
    return "abbreviation" if synonym_type.endswith(("abbreviation", "0003000", "0003012")) else "exact"


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text).strip()


class _Property(msgspec.Struct, rename="camel"):
    val: str = ""
    pred: str = ""
    synonym_type: str = ""


class _Meta(msgspec.Struct, rename="camel"):
    synonyms: tuple[_Property, ...] = ()
    xrefs: tuple[_Property, ...] = ()
    basic_property_values: tuple[_Property, ...] = ()
    deprecated: bool = False


class _Node(msgspec.Struct):
    id: str
    lbl: str = ""
    type: str = ""
    meta: _Meta = msgspec.field(default_factory=_Meta)


class _Edge(msgspec.Struct):
    sub: str
    pred: str
    obj: str


class _Graph(msgspec.Struct):
    nodes: tuple[_Node, ...] = ()
    edges: tuple[_Edge, ...] = ()


class _Graphs(msgspec.Struct):
    graphs: tuple[_Graph, ...]


def _read_graphs(path: Path) -> Iterator[Term]:
    with open_bytes(path) as stream:
        try:
            document = msgspec.json.decode(stream.read().removeprefix(BOM_UTF8), type=_Graphs)
        except msgspec.ValidationError as error:
            raise wrong_kind(path, _EXPECTED, str(error)) from error
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise cut_short(path, str(error)) from error
    for graph in document.graphs:
        parents = defaultdict(list)
        for edge in graph.edges:
            if edge.pred == "is_a":
                parents[edge.sub].append(curie(edge.obj))
        for node in graph.nodes:
            if node.type == "CLASS":
                yield from _node_terms(node, tuple(parents[node.id]))


def _node_terms(node: _Node, parents: tuple[str, ...]) -> Iterator[Term]:
    def codes(predicate: str) -> list[str]:
        stated = (curie(value.val) for value in node.meta.basic_property_values if value.pred.endswith(predicate))
        return [code for code in stated if "//" not in code]

    code = curie(node.id)
    yield Term(
        code,
        family_of(code),
        node.lbl,
        synonyms=tuple(
            Name(synonym.val, kind)
            for synonym in node.meta.synonyms
            if (kind := _name_kind(_GRAPH_SCOPES.get(synonym.pred, "BROAD"), synonym.synonym_type))
        ),
        parents=parents,
        same_as=tuple(codes("exactMatch")),
        cross_references=tuple(curie(xref.val) for xref in node.meta.xrefs if "://" not in xref.val),
        retired=node.meta.deprecated,
        replaced_by=next(iter(codes(_GRAPH_REPLACED_BY)), None),
    )
    for former in codes("hasAlternativeId"):
        yield Term(former, family_of(code), node.lbl, retired=True, replaced_by=code)
