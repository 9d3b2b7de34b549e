"""Finds the catalog's concepts in text: `linker.link` for documents, `fields.link_name` for short names."""
