"""What one record states about drugs, in the form that the catalog learns from."""

from collections.abc import Sequence

from ontology.statements import Ingredient, LabelledProduct, Statement, TrialDrug
from schemas.documents import StatedTerm, TermKind


def statements_of(terms: Sequence[StatedTerm]) -> list[Statement]:
    def names(kind: TermKind, subject: str | None = None) -> tuple[str, ...]:
        return tuple(term.name for term in terms if term.kind == kind and subject in (None, term.subject))

    statements: list[Statement] = [
        TrialDrug(term.name, names("other_name", term.name))
        for term in terms
        if term.kind == "intervention" and term.subject in ("DRUG", "BIOLOGICAL")
    ]
    products: dict[str | None, list[Ingredient]] = {}
    for term in terms:
        if term.kind == "ingredient":
            products.setdefault(term.subject, []).append(
                Ingredient(term.name, term.code and term.code.removeprefix("UNII:"))
            )
    # With several products in one label, nothing says whose a class is.
    classes = names("drug_class") if len(products) == 1 else ()
    for product, ingredients in products.items():
        statements.append(LabelledProduct(tuple(ingredients), (product,) if product else names("product"), classes))
    return statements
