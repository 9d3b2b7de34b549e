"""The one HTTP client that every source goes through."""
