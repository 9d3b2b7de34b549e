"""The word index in OpenSearch. Words are stemmed here and only split there, so both snapshots have the same terms."""

from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from retrieval.lexical import (
    KEY_FIELDS,
    WORD_FIELDS,
    Best,
    Condition,
    Entry,
    Keys,
    Match,
    Phrase,
    Sum,
    Term,
    Years,
    index_key,
    is_phrase,
    phrase_terms,
)
from retrieval.opensearch.reads import Reads
from retrieval.opensearch.server import Json, hits_of
from retrieval.words import index_words, spaced_words

# Lucene leaves out BM25's constant factor, k1 + 1, which the fitted weights reckon with.
_SCALE = 2.2
# Lucene takes a field's statistics only from the chunks that have it, and tantivy from all.
_NOTHING = "-"
_MOST_TERMS = 900  # in one query; a server allows 1,024 clauses
_USUAL_HITS = 2000  # a shard makes room for as many hits as are asked for
MOST_HITS = 1 << 20


def entry_source(entry: Entry) -> Json:
    words = {field: spaced_words(entry.words.get(field) or "") or _NOTHING for field in WORD_FIELDS}
    keys = {field: index_key(field, "\n".join(entry.keys.get(field, ()))) or _NOTHING for field in KEY_FIELDS}
    return {"doc_id": entry.doc_id, "number": entry.number, "year": entry.year, **words, **keys}


def clauses_of(conditions: Sequence[Condition]) -> Json:
    clauses: Json = {"filter": [], "must_not": []}
    for condition in conditions:
        match condition:
            case Years(first, last):
                choices = [{"range": {"year": {"gte": first, "lte": last}}}]
            case Keys(fields, keys):
                choices = [_any_key(field, keys) for field in fields]
            case Phrase():
                choices = list(map(_query, phrase_terms(condition)))
        is_absent = isinstance(condition, Keys) and condition.absent
        clauses["must_not" if is_absent else "filter"].append({"bool": {"should": choices}})
    return clauses


def _any_key(field: str, keys: frozenset[str]) -> Json:
    return {"terms": {field: sorted(index_key(field, key) for key in keys)}}


def _query(match: Match) -> Json:
    if isinstance(match, Term):
        if is_phrase(match.field, match.text):
            return {"match_phrase": {match.field: {"query": spaced_words(match.text), "boost": match.weight}}}
        return {"term": {match.field: {"value": index_key(match.field, match.text), "boost": match.weight}}}
    parts = list(map(_query, match.parts))
    if len(parts) < 2:
        return parts[0] if parts else {"match_none": {}}
    if isinstance(match, Best):
        return {"dis_max": {"queries": parts, "tie_breaker": match.share}}
    return {"bool": {"should": parts}}


def _terms(match: Match) -> int:
    return 1 if isinstance(match, Term) else sum(map(_terms, match.parts))


def _pieces(match: Match) -> Iterator[Match]:
    """Queries that a server accepts, and whose scores add up to the match's."""
    if not isinstance(match, Sum) or _terms(match) <= _MOST_TERMS:
        yield match
        return
    step = max(1, _MOST_TERMS // max(map(_terms, match.parts)))
    yield from (Sum(match.parts[at : at + step]) for at in range(0, len(match.parts), step))


def traits_in(hit: Json) -> bytes:
    return b64decode(hit["fields"]["traits"][0] + "==")  # the server leaves the padding out


class ServerIndex:
    def __init__(self, reads: Reads, kind: str, size: int) -> None:
        self._reads, self._kind, self.size = reads, kind, size
        self.traits: dict[int, bytes] = {}  # of the chunks that were found lately, which ranking is about to ask for

    def frequency(self, field: str) -> Callable[[str], int]:
        return lambda term: self._reads.get(self._frequencies, (field, term)) or 0

    def best(self, match: Match, conditions: Sequence[Condition], limit: int) -> tuple[list[int], list[float]]:
        pieces, clauses = list(_pieces(match)), clauses_of(conditions)

        def search(limit: int) -> list[dict[int, float]]:
            return self._reads.each(lambda piece: self.scored(clauses | {"must": _query(piece)}, limit), pieces)

        found = search(limit)
        if pieces[1:]:  # each piece's best are scored by all
            pool = sorted(set().union(*found))
            clauses["filter"].append({"terms": {"number": pool}})
            found = search(len(pool))
        totals = Counter[int]()
        for scores in found:
            totals.update(scores)
        numbers = sorted(totals, key=lambda number: (-totals[number], number))[:limit]
        return numbers, [_SCALE * totals[number] for number in numbers]

    def passing(self, conditions: Sequence[Condition], limit: int | None = None) -> list[int]:
        found = self.scored(clauses_of(conditions), limit or _USUAL_HITS)
        return self.passing(conditions, MOST_HITS) if not limit and len(found) == _USUAL_HITS else list(found)

    def with_all(self, text: str, field: str) -> list[str]:
        if not (filters := [_query(Term(field, word, 1)) for word in index_words(text)]):
            return []
        reply = self._reads.search(self._kind, {"filter": filters}, size=MOST_HITS, sort=["doc_id"], _source=False)
        return list(dict.fromkeys(hit["sort"][0] for hit in hits_of(reply)))

    def scored(self, clauses: Json, limit: int) -> dict[int, float]:
        """By number, best first."""
        shape: Json = {"sort": ["_score", "number"], "docvalue_fields": ["traits"], "stored_fields": "_none_"}
        hits = hits_of(self._reads.search(self._kind, clauses, size=limit, **shape))
        if len(self.traits) > MOST_HITS // 8:
            self.traits = {}
        self.traits.update((hit["sort"][1], traits_in(hit)) for hit in hits if hit["sort"][1] not in self.traits)
        return {hit["sort"][1]: hit["sort"][0] for hit in hits}

    def _frequencies(self, terms: Sequence[tuple[str, str]]) -> list[int]:
        """From each shard's dictionary, which is far quicker than counting."""
        words, total = defaultdict[str, Any](str), Counter[tuple[str, str]]()
        for field, term in terms:
            words[field] += f" {term}"
        body = {"doc": words, "fields": list(words), "term_statistics": True, "positions": False, "offsets": False}
        path = f"{self._reads.state.revision.index(self._kind)}/_termvectors"
        for shard in range(self._reads.state.shards):
            reply = self._reads.server.request("POST", path, body, preference=f"_shards:{shard}", realtime="false")
            for field, vector in reply["term_vectors"].items():
                total.update({(field, term): found.get("doc_freq", 0) for term, found in vector["terms"].items()})
        return [total[term] for term in terms]
