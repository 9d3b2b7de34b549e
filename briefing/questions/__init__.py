"""Questions for an expert, each raised by something in the dossier.

A question names no result: those stand in its citations, where they can be checked.
"""
