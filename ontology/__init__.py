"""Vocabularies, the concept catalog, the linker, identifiers, units and the licence policy."""
