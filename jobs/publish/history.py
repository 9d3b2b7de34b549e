"""What the snapshot keeps of earlier versions and deleted documents, from which a dossier says what has changed."""

from pathlib import Path

from lakehouse.sql import Views
from retrieval.manifest import Deletion, Manifest

_DELETIONS = 2000  # the manifest is read at every start


def _sql(name: str) -> str:
    return (Path(__file__).parent / f"{name}.sql").read_text("utf-8")


HISTORY_SQL = {name: _sql(name) for name in ("versions", "earlier_effects")}


def find_deletions(views: Views, live: Manifest | None) -> list[Deletion]:
    """Only for those that are new since `live` are the facts' tables opened."""
    deleted = list(views.stream(_sql("deletions"), {"most": _DELETIONS}))
    subjects = {each.version_id: each.subjects for each in live.deletions} if live else {}
    if new := [row["version_id"] for row in deleted if row["version_id"] not in subjects]:
        subjects |= dict(views.query(_sql("deleted_subjects"), {"versions": new}).fetchall())
    return [Deletion(**row, subjects=subjects.get(row["version_id"], [])) for row in deleted]
