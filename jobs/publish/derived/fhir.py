from fhir_export.entries import TABLE, Entry
from fhir_export.indexing import document_entries
from jobs.publish.derived import DerivedTable

_INDEXED = ("id", "type", "study_id", "last_updated", "identifiers", "drugs", "conditions")

# Raise the version when a resource would be written otherwise, too: only that gives it a new `lastUpdated`.
TABLES = [DerivedTable(TABLE, 4, Entry, _INDEXED, document_entries)]
