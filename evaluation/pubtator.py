"""Gold mentions in PubTator format, as BC5CDR and NCBI Disease are published."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ontology.vocabularies.files import open_text
from schemas.errors import BadInputError

Kind = Literal["disease", "chemical"]

_PASSAGE = re.compile(r"(\w+)\|([ta])\|(.*)")
_MENTION = re.compile(r"(\w+)\t(\d+)\t(\d+)\t[^\t]*\t(\w+)(?:\t([^\t]*).*)?")
_RELATION = re.compile(r"\w+\t[A-Za-z_]+\t\S+\t\S+.*")
_DISEASE_TYPES = ("Disease", "SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention")
_KINDS: dict[str, Kind] = {"Chemical": "chemical", **dict.fromkeys(_DISEASE_TYPES, "disease")}


class GoldMention(Struct, frozen=True):
    start_char: int
    end_char: int
    kind: Kind
    codes: tuple[str, ...]  # several for "breast and ovarian cancer"; none where the annotators found no concept


class GoldDocument(Struct):
    pmid: str
    text: str
    mentions: list[GoldMention]


def read_pubtator(path: Path) -> list[GoldDocument]:
    documents: list[GoldDocument] = []
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            line = line.rstrip("\n")
            passage, mention = _PASSAGE.fullmatch(line), _MENTION.fullmatch(line)
            if passage and passage[2] == "t":
                documents.append(GoldDocument(passage[1], passage[3], []))
            elif passage and documents:
                documents[-1].text += f"\n{passage[3]}"
            elif mention and documents and int(mention[3]) <= len(documents[-1].text):
                if mention[4] in _KINDS:
                    gold = GoldMention(int(mention[2]), int(mention[3]), _KINDS[mention[4]], _codes(mention[5] or ""))
                    documents[-1].mentions.append(gold)
            elif line.strip() and not (documents and _RELATION.fullmatch(line)):
                raise BadInputError(f"{path}: line {number} is not a PubTator passage or annotation. Check the file.")
    if not any(document.mentions for document in documents):
        raise BadInputError(f"{path}: holds no disease or chemical mentions. Give a gold file in PubTator format.")
    return documents


def _codes(cell: str) -> tuple[str, ...]:
    codes = (code.strip() for code in re.split(r"[|+]", cell))
    return tuple(code if ":" in code else f"MESH:{code}" for code in codes if code not in ("", "-1"))
