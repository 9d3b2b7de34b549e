"""Chooses the diseases and phenotypes, and maps MONDO, MeSH and HPO to each other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from ontology.vocabularies.curies import prefix_of
from ontology.word_lists import english_words, words
from ontology.words import spelled
from schemas.concepts import Name, Term
from scripts.default_catalog.curated import table
from scripts.default_catalog.namesakes import bag, bags, by_any_name, by_label

_HUMAN_DISEASE = "MONDO:0700096"
_INJURY = "MONDO:0021178"
_PHENOTYPIC_ABNORMALITY = "HP:0000118"
_FINDINGS = ("condition", "phenotype")
# Shorter initials are mostly something else's too.
_SHORTEST_INITIALISM = 5

_Rule = Callable[[Term], Term | None]


def of_humans(mondo: Iterable[Term]) -> list[Term]:
    return _below(list(mondo), {_HUMAN_DISEASE, _INJURY})


def abnormalities(hpo: Iterable[Term]) -> list[Term]:
    """Without modes of inheritance, frequencies and modifiers such as "Left"."""
    return _below(list(hpo), {_PHENOTYPIC_ABNORMALITY})


def map_together(mondo: list[Term], mesh: list[Term], hpo: list[Term], published: list[Term]) -> None:
    """Adds one-to-one mappings: the publisher's first, then the better supported before the less."""
    mondo, hpo = ([term for term in terms if not term.retired] for terms in (mondo, hpo))
    by_code = {term.code: term for term in (*mondo, *mesh)}
    for mapping in published:
        if mapping.code in by_code:
            by_code[mapping.code].same_as += mapping.same_as
    headings = [term for term in mesh if term.family in _FINDINGS and term.code.startswith("MESH:D")]
    diseases = {term.code for term in headings}
    findings = headings + [term for term in mesh if term.code.startswith("MESH:C") and diseases & set(term.parents)]
    labels, names, mondo_labels = by_label(findings), by_any_name(findings), by_label(mondo)

    def corroborated(term: Term) -> Term | None:
        referred = (by_code[code] for code in term.cross_references if code in by_code and code.startswith("MESH:"))
        return next((other for other in referred if bags(term) & bags(other)), None)

    def same_label(term: Term) -> Term | None:
        return labels.get(bag(term.label))

    def label_is_entry_term(term: Term) -> Term | None:
        return names.get(bag(term.label))

    referrers = Counter((prefix_of(term.code), code) for term in (*mondo, *hpo) for code in term.cross_references)

    def sole_reference(term: Term) -> Term | None:
        """Neither side refers to another, and their names share a word: "Rigidity" and "Muscle Rigidity"."""
        referred = [by_code[code] for code in term.cross_references if code in by_code and code.startswith("MESH:")]
        if len(referred) != 1 or referrers[prefix_of(term.code), referred[0].code] > 1:
            return None
        ours, theirs = ({word for key in bags(each) for word in key} for each in (term, referred[0]))
        is_finding = referred[0].family in _FINDINGS or referred[0].code.startswith("MESH:C")
        return referred[0] if is_finding and (ours & theirs) - words("generic_names.txt") else None

    def synonym_is_heading(term: Term) -> Term | None:
        found = [labels[key] for key in bags(term) if key in labels]
        return found[0] if len(found) == 1 else None

    # MONDO's spasmodic dystonia refers to Dysphonia, which is HPO's dysphonia and only broader than the disease.
    signs = {heading.code: bag(term.label) for term in hpo if (heading := same_label(term))}

    def unless_a_sign(rule: _Rule) -> _Rule:
        def checked(term: Term) -> Term | None:
            other = rule(term)
            return None if other and other.code in signs and signs[other.code] not in bags(term) else other

        return checked

    rules = (same_label, corroborated, label_is_entry_term, sole_reference, synonym_is_heading)
    _pair(mondo, "MESH:", *map(unless_a_sign, rules))
    _pair([term for term in hpo if not term.same_as], "MONDO:", lambda term: mondo_labels.get(bag(term.label)))
    unpaired = [term for term in hpo if not any(code.startswith("MONDO:") for code in term.same_as)]
    _pair(unpaired, "MESH:", same_label, label_is_entry_term, corroborated, sole_reference, synonym_is_heading)


def map_to_omim(mondo: list[Term]) -> None:
    """A term that alone refers to an OMIM entry, and to no other, is that entry."""
    live = [term for term in mondo if not term.retired]
    referrers = Counter(code for term in live for code in term.cross_references)
    for term in live:
        entries = [code for code in term.cross_references if code.startswith("OMIM:")]
        if len(entries) == 1 and referrers[entries[0]] == 1:
            term.same_as += (entries[0],)


def customary_abbreviations(mondo: list[Term]) -> list[Term]:
    codes = {term.label: term.code for term in mondo}
    return [
        Term(codes[label], "condition", "", (Name(short, "abbreviation"),))
        for short, label in table("abbreviations.tsv")
    ]


def initialisms(headings: list[Term], others: list[Term]) -> list[Term]:
    """The initials of a heading's long names, where they are no other heading's, no listed name and no word."""
    owners = defaultdict(set)
    for heading in headings:
        if heading.family == "condition":
            for text in (heading.label, *(name.text for name in heading.synonyms if name.kind == "exact")):
                parts = spelled(text)
                if len(parts) >= _SHORTEST_INITIALISM and all(part.isalpha() for part in parts):
                    owners["".join(part[0] for part in parts)].add(heading.code)
    taken = {name.text.lower() for term in (*headings, *others) for name in term.synonyms} | english_words()
    return [
        Term(min(codes), "condition", "", (Name(initials.upper(), "exact"),))
        for initials, codes in sorted(owners.items())
        if len(codes) == 1 and initials not in taken
    ]


def _pair(terms: list[Term], prefix: str, *rules: _Rule) -> None:
    taken = {code for term in terms for code in term.same_as}
    distinct = {tuple(pair) for pair in table("distinct.tsv")}
    for rule in rules:
        for term in terms:
            if not any(code.startswith(prefix) for code in term.same_as):
                other = rule(term)
                if other and other.code not in taken and (term.label, other.label) not in distinct:
                    taken.add(other.code)
                    term.same_as += (other.code,)


def _below(terms: list[Term], roots: set[str]) -> list[Term]:
    children = defaultdict(list)
    for term in terms:
        for parent in term.parents:
            children[parent].append(term.code)
    kept, waiting = set(roots), list(roots)
    while waiting:
        added = set(children[waiting.pop()]) - kept
        kept |= added
        waiting += added
    return [term for term in terms if term.code in kept or term.replaced_by in kept]
