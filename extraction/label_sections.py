"""The LOINC codes of the label sections that extractors read."""

INDICATIONS = "34067-9"
DOSAGE = "34068-7"
CLINICAL_STUDIES = "34092-7"
ADVERSE_REACTIONS_IN_TRIALS = frozenset({"34084-4", "90374-0"})  # the section, and its subsection on trials
ADVERSE_REACTIONS = ADVERSE_REACTIONS_IN_TRIALS | {"90375-7"}  # and on postmarketing experience
BOXED_WARNING = "34066-1"
SAFETY_SECTIONS = ADVERSE_REACTIONS | {BOXED_WARNING, "43685-7", "34071-1"}  # warnings and precautions; warnings
