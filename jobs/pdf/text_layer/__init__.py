"""Reads a PDF by the text that it carries, on the CPU."""
