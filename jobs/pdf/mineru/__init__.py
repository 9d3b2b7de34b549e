"""Runs MinerU, which has an environment of its own, and converts what it writes."""
