"""The snapshot's tables on earlier versions, from which a dossier says what has changed."""

from pathlib import Path

HISTORY_SQL = {
    name: (Path(__file__).parent / f"{name}.sql").read_text("utf-8") for name in ("versions", "earlier_effects")
}
