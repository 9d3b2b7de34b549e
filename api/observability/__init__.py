"""Logs, metrics and traces. None of them ever holds a credential, or text that a caller sent."""
