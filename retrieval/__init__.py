"""The snapshot that readers use, and search over it."""
