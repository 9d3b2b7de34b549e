"""Commands that make the files in `ontology/data`."""
