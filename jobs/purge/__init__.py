"""Removes documents and all that came from them, and keeps them out. See docs/backups.md."""
