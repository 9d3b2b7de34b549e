"""ClinicalTrials.gov records. Parsing and reports use parts of this, so it imports no grammar of its own accord."""
