"""Writes the JSON Schemas and SHACL shapes into `schemas/published`. Run it after changing a fact's type or a rule."""

import json
from pathlib import Path

from lakehouse.tables import FACT_VIEWS
from schemas.shapes import json_schema, shacl_shapes

FOLDER = Path(__file__).parents[1] / "schemas" / "published"


def published_files() -> dict[str, str]:
    schemas = {
        f"{view}.schema.json": json.dumps(json_schema(view, kind), indent=1) + "\n" for view, kind in FACT_VIEWS.items()
    }
    return schemas | {"facts.shacl.ttl": shacl_shapes(FACT_VIEWS)}


if __name__ == "__main__":
    for name, content in published_files().items():
        (FOLDER / name).write_text(content, "utf-8")
