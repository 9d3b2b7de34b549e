"""Fetching from live sources. A fetcher stores raw bytes; the parse stage reads them."""
