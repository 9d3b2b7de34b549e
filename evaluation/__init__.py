"""Scores the product against gold files."""
