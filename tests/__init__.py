"""A regular package, since pubmed_parser installs one named `tests` that would otherwise hide this folder."""
