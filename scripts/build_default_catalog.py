"""Writes `ontology/data/default_catalog.jsonl.xz`. `docs/extending.md` says how to fetch the sources.

Each source is read from the folder of packages, unless the publisher's own file is given in its place.
"""

import argparse
from collections import Counter
from pathlib import Path

from ontology.default import DEFAULT_TABLE, write_table
from ontology.merge import Vocabulary, merge
from ontology.vocabularies import mesh, ndc, obo, sssom
from ontology.words import MAX_WORDS, WORD, spelled
from schemas.concepts import OWN_VOCABULARY, Term
from scripts.default_catalog import classes, curated, diseases, drugs, labs, packages

# The rest of MeSH is anatomy, organisms, places and methods.
_MESH_FAMILIES = {"condition", "phenotype", "drug", "drug_class", "lab", "procedure", "device"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path, help="the folder that the packages were installed into")
    parser.add_argument("--mondo", type=Path, help="mondo.obo")
    parser.add_argument("--mondo-mappings", type=Path, help="mondo_exactmatch_mesh.sssom.tsv")
    parser.add_argument("--hpo", type=Path, help="hp.obo")
    parser.add_argument("--mesh-descriptors", type=Path, help="descYYYY.xml")
    parser.add_argument("--mesh-supplementary", type=Path, help="suppYYYY.xml")
    parser.add_argument("--unii", type=Path, help="UNII_Names.txt")
    parser.add_argument("--ndc", type=Path, help="product.txt")
    parser.add_argument("--out", type=Path, default=DEFAULT_TABLE)
    options = parser.parse_args()
    folder = options.packages

    mondo = diseases.of_humans(obo.read(options.mondo) if options.mondo else packages.mondo(folder))
    hpo = diseases.abnormalities(obo.read(options.hpo or folder / packages.HPO))
    packages.add_mesh_references(folder, hpo)
    headings = list(mesh.read(options.mesh_descriptors or folder / packages.MESH_DESCRIPTORS))
    supplementary = list(mesh.read(options.mesh_supplementary or folder / packages.MESH_SUPPLEMENTARY))
    if not options.mesh_descriptors:
        packages.add_entry_terms(folder, headings)
    products = list(ndc.read(options.ndc or folder / packages.NDC))
    substances = drugs.medicines(options.unii or folder / packages.UNII, products)

    mappings = list(sssom.read(options.mondo_mappings)) if options.mondo_mappings else []
    curated.map_listed([*substances, *hpo, *mondo], headings)
    diseases.map_together(mondo, headings + supplementary, hpo, mappings)
    diseases.map_to_omim(mondo)
    tests = labs.laboratory_tests(headings)
    drugs.map_to_mesh(substances, headings, supplementary, {code for test in tests for code in test.same_as})
    drugs.map_products(products, substances)
    drugs.map_combinations(products, headings + supplementary)
    added = classes.curate(headings, products, substances, packages.chebi_roles(folder))
    added += curated.further_names(headings)
    added += diseases.customary_abbreviations(mondo) + diseases.initialisms(headings, mondo + hpo)

    wanted = {code for term in (*mondo, *hpo, *substances, *products, *tests) for code in term.same_as}
    kept = [term for term in headings if term.family in _MESH_FAMILIES or term.code in wanted]
    kept += (term for term in supplementary if term.code in wanted)
    sources = {"mondo": mondo, "unii": substances, "mesh": kept, "hpo": hpo, "ndc": products}
    vocabularies = [Vocabulary(name, map(_compact, terms)) for name, terms in sources.items()]
    concepts = merge([Vocabulary(OWN_VOCABULARY, tests), *vocabularies, Vocabulary(OWN_VOCABULARY, added)])
    write_table(concepts, options.out)
    print(f"{options.out}: {options.out.stat().st_size:,} bytes", dict(Counter(c.family for c in concepts)))


def _compact(term: Term) -> Term:
    """Leaves out what prose never uses: systematic names, and an index's permutations of a name that is kept."""
    seen = {tuple(sorted(spelled(term.label)))} if ", " not in term.label else set()
    names = []
    for name in sorted(term.synonyms, key=lambda name: (name.kind == "related", ", " in name.text, len(name.text))):
        bag = tuple(sorted(spelled(name.text)))
        if name.kind != "systematic" and bag not in seen and len(WORD.findall(name.text)) <= MAX_WORDS:
            seen.add(bag)
            names.append(name)
    term.synonyms = tuple(names)
    term.cross_references = ()
    return term


if __name__ == "__main__":
    main()
