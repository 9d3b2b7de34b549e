"""All the operations, under the headings of the reference."""

from api.operations import concepts, coverage, documents, dossiers, facts, searching, studies, texts

GROUPS = {
    "Search and answers": searching.OPERATIONS,
    "Dossiers": dossiers.OPERATIONS,
    "Documents": (*documents.OPERATIONS, *coverage.OPERATIONS),
    "Studies": studies.OPERATIONS,
    "Facts": facts.OPERATIONS,
    "Concepts": concepts.OPERATIONS,
    "Your own text": texts.OPERATIONS,
}
OPERATIONS = {operation.name: operation for group in GROUPS.values() for operation in group}
