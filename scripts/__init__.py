"""Commands for maintainers. They rebuild the data, weights and reference pages that ship, and check a release."""
