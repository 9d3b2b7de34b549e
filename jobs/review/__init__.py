"""People's decisions on facts. See docs/review.md."""
