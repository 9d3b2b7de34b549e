"""Adverse events, from the tables and prose of papers and labels."""
