"""Takes from merged concepts the synonyms that a source lists but that name something else."""

from collections import defaultdict

from ontology.word_lists import rows
from ontology.words import spelled
from schemas.concepts import Concept

_RECURRENT = "Recurrent "


def drop_misnomers(concepts: list[Concept]) -> None:
    _drop_loose_names(concepts)
    _drop_class_names(concepts)
    _drop_combination_brands(concepts)


def _drop_loose_names(concepts: list[Concept]) -> None:
    """Those of our list; and HPO gives "Recurrent urinary tract infections" the name of a single one."""
    listed = {written: labels for name, *labels in rows("misleading_names.txt") for written in (name, f"{name}s")}
    for concept in concepts:
        once = spelled(concept.label)[1:] if concept.label.startswith(_RECURRENT) else None
        concept.synonyms = tuple(
            name
            for name in concept.synonyms
            if name.vocabulary in concept.user_tables
            or not (listed.get(name.text.lower()) in ([], [concept.label]) or (once and spelled(name.text) == once))
        )


def _drop_combination_brands(concepts: list[Concept]) -> None:
    """FDA's substance list gives Nuedexta as a brand of dextromethorphan, which is one of its two ingredients."""
    brands: defaultdict[str, set[str]] = defaultdict(set)
    for concept in concepts:
        if concept.family == "drug" and "/" in concept.label:
            for ingredient in concept.parents:
                brands[ingredient].update(name.text.lower() for name in concept.synonyms if name.kind == "brand")
    for concept in concepts:
        if concept.family == "drug" and (shared := brands.get(concept.concept_id)):
            concept.synonyms = tuple(n for n in concept.synonyms if n.kind != "brand" or n.text.lower() not in shared)


def _drop_class_names(concepts: list[Concept]) -> None:
    """Some lists give "ACE inhibitor" as a name of enalapril, or a member's name as one of its class."""
    classes = {concept.concept_id: concept for concept in concepts if concept.family == "drug_class"}
    class_names = {key: {spelled(name.text) for name in group.synonyms} for key, group in classes.items()}
    member_labels = defaultdict(set)
    for drug in concepts:
        if drug.family == "drug" and (above := [key for key in drug.ancestors if key in classes]):
            label = spelled(drug.label)
            for key in above:
                member_labels[key].add(label)
            drug.synonyms = tuple(
                name
                for name in drug.synonyms
                if (words := spelled(name.text)) == label
                or (name.kind == "label" and name.vocabulary == "mesh")  # FDA has a class for "Vitamin B 12" alone
                or not any(words in class_names[key] for key in above)
            )
    for key, labels in member_labels.items():
        group = classes[key]
        group.synonyms = tuple(
            name for name in group.synonyms if name.text == group.label or spelled(name.text) not in labels
        )
