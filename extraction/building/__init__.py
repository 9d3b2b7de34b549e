"""Building a document's text and blocks, for the parsers and for a text sent in a request."""
