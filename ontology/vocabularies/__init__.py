"""The kinds of vocabulary that `med catalog load KIND PATH` takes. A loader is imported when it is used."""

from collections.abc import Collection, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from schemas.errors import BadInputError, UsageError

if TYPE_CHECKING:
    from schemas.concepts import Term


class Kind(NamedTuple):
    loader: str  # a module of this package with `read(path)`
    prefix: str = ""  # for one ontology in a format that many use: the prefix of its own codes


KINDS = {
    "atc": Kind("atc"),
    "ctcae": Kind("ctcae"),
    "gudid": Kind("gudid"),
    "hpo": Kind("obo", "HP:"),
    "icd11": Kind("icd11"),
    "loinc": Kind("loinc"),
    "meddra": Kind("meddra"),
    "medic": Kind("medic"),
    "mesh": Kind("mesh"),
    "mondo": Kind("obo", "MONDO:"),
    "ndc": Kind("ndc"),
    "obo": Kind("obo"),
    "rxnorm": Kind("rxnorm"),
    "snomed": Kind("snomed"),
    "sssom": Kind("sssom"),
    "table": Kind("table"),
    "umls": Kind("umls"),
    "unii": Kind("unii"),
}


def read_vocabulary(kind: str, path: Path, held_licences: Collection[str]) -> Iterator["Term"]:
    """Streams a vocabulary's terms. The kind, the licence and the path are checked at the call.

    A file of the wrong kind or cut short may be refused only after its last term, so store nothing until the end.
    """
    from ontology.licences import require_licence

    if kind not in KINDS:
        raise UsageError(f"{kind!r} is not a kind of vocabulary. Use one of {', '.join(KINDS)}.")
    require_licence(kind, held_licences)
    if not path.exists():
        raise BadInputError(f"{path}: no such file or folder. Check the path.")
    return _checked_terms(kind, path)


def _checked_terms(kind: str, path: Path) -> Iterator["Term"]:
    from ontology.vocabularies.files import wrong_kind
    from ontology.vocabularies.terms import tidied

    loader, prefix = KINDS[kind]
    count = own = 0
    for term in import_module(f"{__name__}.{loader}").read(path):
        count += 1
        own += term.code.startswith(prefix)
        if not term.code.rpartition(":")[2].strip():
            raise BadInputError(f"{path}: the entry {term.label[:40]!r} has no code. Remove it, or give it one.")
        yield tidied(term)
    if not count:
        raise BadInputError(f"{path}: it holds no {kind} terms. Check that it is the right file, and whole.")
    # An ontology's file may import some terms of others, so it is known by most of its codes rather than by any.
    if own * 2 <= count:
        evidence = f"only {own} of its {count} codes start with {prefix}"
        raise wrong_kind(path, f"the {kind} release, or load this file as kind obo", evidence)
