"""The page on which decisions are taken. It is no part of the read-only service."""
