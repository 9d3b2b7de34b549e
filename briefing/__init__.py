"""Briefings, read from the snapshot."""
