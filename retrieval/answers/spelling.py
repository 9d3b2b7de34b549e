"""Mends the names in a question. Search's correction knows names of one word; labels also go by part of a name."""

from ontology.word_lists import english_words
from ontology.words import name_key
from retrieval.answers.vocabulary import fillers, synonyms
from retrieval.snapshot import Snapshot
from retrieval.spelling import SPELLED_WORD, corrected
from retrieval.words import index_words

_MOST_CORRECTIONS = 20  # words tried in one question
_TWO_SLIPS_FROM = 8  # letters


def corrections_of(text: str, snapshot: Snapshot) -> dict[str, str]:
    known = fillers() | synonyms().keys()
    words = [word for word in dict.fromkeys(SPELLED_WORD.findall(text)) if word.lower() not in known]
    mended = (
        (word, corrected(word, snapshot) or _label_name(word.lower(), snapshot)) for word in words[:_MOST_CORRECTIONS]
    )
    return {word: name for word, name in mended if name}


def _label_name(word: str, snapshot: Snapshot) -> str | None:
    """Only if it is nearer than every other drug's name, whether that drug has a label here or not."""
    if (
        word in english_words()
        or snapshot.catalog.with_key(name_key(word))
        or snapshot.count("label_names", names=word)
    ):
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    names = snapshot.remembered("label names", lambda: _single_words(snapshot))
    near = process.extract(word, names, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _TWO_SLIPS_FROM), limit=2)
    if not near or (len(near) > 1 and near[0][1] == near[1][1]):
        return None
    name, slips, _ = near[0]
    # A word that the corpus uses is no slip, unless it is counted only by sharing the name's stem.
    if any(
        stem not in index_words(name) and snapshot.chunk_index.frequency("text", stem) for stem in index_words(word)
    ):
        return None
    rivals = process.extract(word, snapshot.drug_names, scorer=OSA.distance, score_cutoff=slips, limit=None)
    own = {name, *(other for row in snapshot.scan("label_names", names=name) for other in row["names"])}
    is_alone = all(rival in own or own.intersection(_drugs(rival, snapshot)) for rival, _, _ in rivals)
    return str(name) if is_alone else None


def _drugs(name: str, snapshot: Snapshot) -> list[str]:
    return [concept.concept_id for concept in snapshot.catalog.with_key(name_key(name))]


def _single_words(snapshot: Snapshot) -> list[str]:
    return sorted({name for row in snapshot.scan("label_names") for name in row["names"] if name.isalpha()})
