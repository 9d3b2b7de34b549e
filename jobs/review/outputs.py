"""Carrying decisions into the views, and into the projections that the home has."""

from jobs.graph import load_graph
from jobs.publish import publish
from jobs.review.stage import apply_decisions
from lakehouse.turns import writing
from retrieval.opening import live_manifest
from schemas.errors import MedkgError
from schemas.home import Home


def update_outputs(home: Home) -> None:
    try:
        with writing(home.location):
            failures = apply_decisions(home).get("dead letters")
            if live_manifest(home):
                publish(home)
            if home.settings.graph.uri:
                load_graph(home)
    except (MedkgError, OSError) as error:
        raise MedkgError(f"the decisions are stored, and the next `med run` applies them; now, {error}") from error
    if failures:
        raise MedkgError(f"the decisions are stored, but {failures} documents could not take them; see `med rejected`")
