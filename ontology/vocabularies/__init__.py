"""Loaders for the vocabularies that `med catalog load` takes."""
