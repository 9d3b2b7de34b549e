"""Pure functions from a document to its facts."""
