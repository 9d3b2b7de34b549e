"""The JSON Schemas and SHACL shapes of the fact views, as they are published in `published/`."""

from collections.abc import Mapping
from typing import Any

import msgspec

from schemas.facts import Fact
from schemas.rules import RULES, Rule

NAMESPACE = "urn:medkg:"
_AGAINST_COLUMN = {"<": "sh:lessThan", "<=": "sh:lessThanOrEquals"}
_AGAINST_NUMBER = {"<": "sh:maxExclusive", "<=": "sh:maxInclusive", ">": "sh:minExclusive", ">=": "sh:minInclusive"}
_FROM_THE_LEDGER = ("doc_id", "version_id", "activity_id")
_REQUIRED = ("fact_id", "start_char", "end_char", "quote", *_FROM_THE_LEDGER)


def json_schema(view: str, kind: type[Fact]) -> dict[str, Any]:
    """Of one row, as `med sql --format json` prints it."""
    record = msgspec.json.schema(kind)["$defs"][kind.__name__]
    columns = {
        name: {key: value for key, value in column.items() if key != "default"}
        for name, column in record["properties"].items()
    }
    columns |= {name: {"type": "string"} for name in _FROM_THE_LEDGER}
    columns["quote"]["minLength"], columns["start_char"]["minimum"] = 1, 0
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"{NAMESPACE}{view}",
        "type": "object",
        "properties": columns,
        "required": list(columns),
    }


def shacl_shapes(views: Mapping[str, type[Fact]]) -> str:
    """A row is a node of the class `medkg:VIEW`, with a property `medkg:COLUMN` for each value that is not null."""
    required = "".join(
        f"    sh:property [ sh:path medkg:{name} ; sh:minCount 1 ; sh:maxCount 1 ] ;\n" for name in _REQUIRED
    )
    shapes = [
        f"@prefix medkg: <{NAMESPACE}> .\n@prefix sh: <http://www.w3.org/ns/shacl#> .\n",
        f"medkg:FactShape a sh:NodeShape ;\n"
        f"    sh:targetClass {', '.join(f'medkg:{view}' for view in views)} ;\n{required}"
        "    sh:property [ sh:path medkg:start_char ; sh:lessThan medkg:end_char ] .\n",
    ]
    for view, kind in views.items():
        if rules := [
            f"    sh:or ( [ sh:path medkg:flags ; sh:minCount 1 ] {_constraint(rule)} )"
            for rule in RULES
            if rule.kind is kind
        ]:
            shapes.append(
                f"medkg:{kind.__name__}Shape a sh:NodeShape ;\n    sh:targetClass medkg:{view} ;\n"
                + " ;\n".join(rules)
                + " .\n"
            )
    return "\n".join(shapes)


def _constraint(rule: Rule) -> str:
    if isinstance(rule.bound, str):
        test = f"{_AGAINST_COLUMN[rule.operator]} medkg:{rule.bound}"
    else:
        test = f"{_AGAINST_NUMBER[rule.operator]} {rule.bound}"
    measures = " ".join(f'"{measure}"' for measure in sorted(rule.measures))
    exempt = f"[ sh:path medkg:measure ; sh:not [ sh:in ( {measures} ) ] ] " if measures else ""
    return f"{exempt}[ sh:path medkg:{rule.column} ; {test} ]"
