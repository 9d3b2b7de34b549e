"""Backing a home up while runs go on, and restoring it. See docs/backups.md."""
