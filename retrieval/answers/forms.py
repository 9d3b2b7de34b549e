"""Chooses among one drug's labels by salt, route and release."""

import re
from itertools import takewhile

from ontology.word_lists import words
from retrieval.answers.question import Span
from retrieval.answers.vocabulary import routes
from retrieval.phrasing import TOKEN
from retrieval.rows import Row

_RELEASE = frozenset({"er", "xr", "xl", "sr", "cr", "la", "extended", "delayed", "release", "suspension", "solution"})
# After a drug's name these are as often a test or another drug as its salt.
_NOT_ONLY_SALTS = frozenset({"sodium", "potassium", "calcium", "magnesium", "phosphate", "nitrate", "lactate", "hcl"})
# "eye problems", "infusion time": the word names no form of the drug.
_OTHER_USE = re.compile(
    r"[ -](?:problem|toxicit|exam|pain|infect|disorder|damage|mucos|candid|site|contracep|congest|bleed|bioavail"
    r"|time|rate|duration|reaction|related|size|strength|anticoag|steroid)"
)


def in_form(rows: list[Row], lower: str, name: Span, is_brand: bool) -> tuple[list[Row], list[Span]]:
    """A salt or route beside the name must be the label's; elsewhere a route only chooses. Also, where those stand."""
    start, end = name
    salts = words("salts.txt")
    own = list(TOKEN.finditer(lower, start, end))[1:]
    known = routes().keys() | _RELEASE | salts
    following = list(takewhile(lambda token: token[0] in known, TOKEN.finditer(lower, end)))
    leading = list(TOKEN.finditer(lower, 0, start))[-3 if re.search(r" dos\w+ of $", lower[:start]) else -1 :][:1]
    spans = []
    for token in (*leading, *own, *following):
        word = token[0]
        naming = [row for row in rows if word in row["wording"].split()]
        if word in routes() and not _OTHER_USE.match(lower, token.end()):
            fitting = [row for row in rows if routes()[word] in row["routes"] or not row["routes"]]
            rows = fitting or [
                row for row in rows if is_brand and row["routes"] != ["oral"] and routes()[word] != "oral"
            ]
        elif token not in leading and (word in salts - _NOT_ONLY_SALTS or (word in _RELEASE | salts and naming)):
            rows = naming
        elif word not in _RELEASE or token in leading:
            continue
        spans.append(token.span())
    asked = {routes()[word] for word in TOKEN.findall(lower) if word in routes()}
    return [row for row in rows if asked.intersection(row["routes"])] or rows, spans
