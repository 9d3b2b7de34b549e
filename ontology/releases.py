"""Tells which documents a new release of the catalog can affect."""

import sqlite3
from contextlib import closing

import numpy as np

from ontology.catalog import Catalog
from ontology.key_filter import Keys
from ontology.linking.context import DRUG_INDUCED, INDUCED
from ontology.linking.coordination import conjunct_keys
from ontology.linking.tokens import tokenize
from ontology.words import KEY_MASK, name_key

_CHANGED = """
    WITH was AS (SELECT concept_id, digest FROM old.concepts), now AS (SELECT concept_id, digest FROM new.concepts)
    SELECT key FROM new.names JOIN new.concepts USING (number) WHERE concept_id IN (SELECT concept_id FROM (
        SELECT * FROM now EXCEPT SELECT * FROM was))
    UNION
    SELECT key FROM old.names JOIN old.concepts USING (number) WHERE concept_id IN (SELECT concept_id FROM (
        SELECT * FROM was EXCEPT SELECT * FROM now))
    ORDER BY key
"""


def changed_keys(old: Catalog, new: Catalog) -> Keys:
    """The sorted keys of all names of the concepts that were added, removed or altered."""
    with closing(sqlite3.connect(":memory:", uri=True)) as database:
        for name, catalog in (("old", old), ("new", new)):
            database.execute(f"ATTACH ? AS {name}", (f"{catalog.path.resolve().as_uri()}?mode=ro&immutable=1",))
        return np.fromiter((key for (key,) in database.execute(_CHANGED)), dtype=np.int64)


def may_affect(text: str, changed: Keys) -> bool:
    """False only if the text links as it did before."""
    if not len(changed):
        return False
    runs = tokenize(text).run_keys()
    keys = runs.ravel()
    if INDUCED in text:
        keys = np.concatenate([keys, (keys + name_key(DRUG_INDUCED)) & KEY_MASK])
    keys = np.concatenate([keys, conjunct_keys(runs[0])])
    keys.sort()
    return bool((changed.take(changed.searchsorted(keys), mode="clip") == keys).any())
