"""The registry's form has only a p-value, where Bayesian analyses file a probability that reads the other way."""

import re

_POSTERIOR = re.compile(r"posterior probabilit", re.IGNORECASE)


def filed_as_p_value(method: str | None, p_comment: str | None, ci_kind: str | None) -> str | None:
    """What the number is, if it may be no p-value."""
    if _POSTERIOR.search(f"{method} {p_comment}"):
        return "posterior probability (registered as a p-value)"
    return "Bayesian probability or p-value (registered as a p-value)" if ci_kind == "credible" else None
