"""Derives the default catalog from public vocabularies."""
