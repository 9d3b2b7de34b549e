"""FHIR's data types, as plain JSON values."""

from typing import Any

import msgspec

Json = dict[str, Any]

# A FHIR decimal keeps its precision, so 0.90 is written as 0.90.
encode = msgspec.json.Encoder(decimal_format="number").encode
