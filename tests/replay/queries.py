"""The Boolean query languages of the registry, PubMed, Europe PMC and openFDA, read strictly."""

import re

_TOKEN = re.compile(
    r"""\s*(?:(?P<mark>[()]|AND\b|OR\b)
    |(?:AREA\[(?P<area>\w+)\]|(?P<field>[A-Za-z_.]+):)?
     (?:"(?P<phrase>(?:[^"\\]|\\.)*)"|(?:RANGE)?\[(?P<low>[\w-]+)(?:,|\ TO\ )(?P<high>[\w-]+)\]|(?P<word>[^\s()"\[\]]+))
     (?:\[(?P<tag>\w+)\])?)""",
    re.VERBOSE,
)


def matching(query, find):
    """`find(field, value)` gives the ids for one term. A value is a text, or a range as a pair."""
    tokens, position = [], 0
    while position < len(query):
        token = _TOKEN.match(query, position)
        assert token, f"bad query at {query[position:]!r}"
        tokens.append(token)
        position = token.end()
    tokens.reverse()

    def takes(mark):
        return tokens and tokens[-1]["mark"] == mark and tokens.pop()

    def term():
        if takes("("):
            found = either()
            assert takes(")"), "unclosed bracket"
            return found
        token = tokens.pop()
        assert not token["mark"], f"stray {token['mark']}"
        value = (token["low"], token["high"]) if token["low"] else token["phrase"] or token["word"]
        return set(find(token["area"] or token["field"] or token["tag"], value))

    def both():
        found = term()
        while takes("AND") or (tokens and tokens[-1]["mark"] in (None, "(")):
            found &= term()
        return found

    def either():
        found = both()
        while takes("OR"):
            found |= both()
        return found

    found = either()
    assert not tokens, "stray bracket"
    return found


def words(text):
    return f" {' '.join(re.findall(r'[a-z0-9]+', str(text).lower()))} "


def holding(texts, value):
    """The ids whose text, as `words` gives it, has the phrase."""
    phrase = words(value)
    return [key for key, text in texts.items() if phrase in text]
