"""Ids that come from content, so that a re-run gives the same ones."""

from hashlib import sha256


def digest(*parts: object) -> str:
    """128 bits of SHA-256 over the parts' text, in hexadecimal."""
    return sha256("\x1f".join(map(str, parts)).encode()).hexdigest()[:32]
