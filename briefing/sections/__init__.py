"""One module for each section of a dossier: its record, how that is gathered, and how it is laid out."""
