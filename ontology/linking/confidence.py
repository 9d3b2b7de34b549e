"""The chance that a link is right, by logistic regression on its reasons. `scripts/calibrate_linker.py` fits it."""

import json
import math
from functools import cache
from typing import Literal

from ontology.word_lists import DATA

Setting = Literal["prose", "field"]

WEIGHTS = DATA / "link_weights.json"
INTERCEPT = "intercept"
# A link is made from here up.
THRESHOLD = 0.6
# Below this a match is too unlikely to be worth a reviewer's time, and is no mention at all.
REVIEW_FLOOR = 0.2
# What a record or a user declares is not estimated.
USERS_TABLE = "users_table"
_DECLARED = (("stated_by_record",), (USERS_TABLE,))
# The words name something narrower than the concept: a lead for a reviewer, and never a link.
KIND_OF = "defined_as_a_kind_of"
HEAD_WORD = "head_of_a_longer_name"
# The catalog has no such name, and an encoder gave the candidates.
NEAR_IN_MEANING = "near_in_meaning"
# An abbreviation of clinical writing is always worth a review.
IS_CUSTOMARY = "customary"


@cache
def confidence(reasons: tuple[str, ...], setting: Setting) -> float:
    if reasons in _DECLARED:
        return 1.0
    if KIND_OF in reasons or HEAD_WORD in reasons:
        return REVIEW_FLOOR
    weights = _weights()[setting]
    log_odds = weights[INTERCEPT] + sum(weights.get(reason, 0.0) for reason in reasons)
    return max(round(1 / (1 + math.exp(-log_odds)), 3), REVIEW_FLOOR if IS_CUSTOMARY in reasons else 0)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text())
    return weights
