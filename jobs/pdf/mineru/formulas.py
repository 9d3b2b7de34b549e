"""MinerU writes `p < 0.001` as the LaTeX `p < 0 . 0 0 1`, and raised text as LaTeX or HTML. This makes them text."""

import html
import re
from importlib import resources

from jobs.pdf.scripts import lowered, raised

_ROWS = resources.files("jobs.pdf.mineru").joinpath("latex.tsv").read_text("utf-8").splitlines()[1:]
_SIGNS = dict(row.split("\t") for row in _ROWS)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_STYLE = re.compile(
    r"\\(?:math\w+|text\w*|operatorname|boldsymbol|bf|rm|it|sf|tt|left|right|[bB]igg?[lr]?|\w+style|mbox)"
)
_SPACES = {"~", "\\ ", "\\,", "\\;", "\\:", "\\quad", "\\qquad"}
_RELATION = re.compile(r" ?([=<>≤≥±×≈≠]) ?")
# A price is no formula: $5 to $10.
_MARKUP = re.compile(
    r"(?<!\\)\$(?![\d,.]+ [a-z]{2})(?P<formula>[^$]{1,600})(?<!\\)\$(?!\d)|<(?P<tag>su[pb])>(?P<mark>.{0,60}?)</su[pb]>"
)
_ESCAPED = re.compile(r"\\([$*_~`#])")
_DEEPEST = 30


def plain_text(markdown: str) -> str:
    text, end = "", 0
    for found in _MARKUP.finditer(markdown):
        text += _ESCAPED.sub(r"\1", markdown[end : found.start()])
        end = found.end()
        if found["tag"]:
            text += (raised if found["tag"] == "sup" else lowered)(
                text, html.unescape(found["mark"]).strip(), markdown[end:]
            )
        else:
            text = with_formula(text, found["formula"])
    return text + _ESCAPED.sub(r"\1", markdown[end:])


def with_formula(before: str, latex: str) -> str:
    tokens = _TOKEN.findall(latex)[::-1]
    while tokens and tokens[-1] == "{" and tokens[-2:-1] == ["}"]:
        del tokens[-2:]
    if tokens and tokens[-1] in "^_":  # it is a mark on the word before
        before = before.rstrip()
    text = before
    while tokens:
        text = _group(tokens, text, 0)
    written = (
        _RELATION.sub(r" \1 ", text[len(before) :]).replace("( ", "(").strip(" ") if len(text) > len(before) else ""
    )
    is_apart = text[len(before) :].startswith(" [") or (
        before[-1:].isdigit() and written[:1].isdigit() and written[0].isascii()
    )
    return before + " " * is_apart + written


def _group(tokens: list[str], text: str, depth: int) -> str:
    """Adds to `text` up to the brace that closes the group. `tokens` is reversed."""
    while tokens and (token := tokens.pop()) != "}":
        if token == "{":
            text = _group(tokens, text, depth + 1) if depth < _DEEPEST else text
        elif token in ("^", "_"):
            mark = _argument(tokens, depth).replace(" ", "")
            text += (raised if token == "^" else lowered)(text, mark, tokens[-1] if tokens else "")
        elif token == "\\frac":
            text += f"({_argument(tokens, depth)})/({_argument(tokens, depth)})"
        else:
            text += _written(token, text, tokens)
    return text


def _argument(tokens: list[str], depth: int) -> str:
    token = tokens.pop() if tokens else ""
    return _group(tokens, "", depth + 1) if token == "{" and depth < _DEEPEST else _written(token, "", tokens)


def _written(token: str, text: str, tokens: list[str]) -> str:
    if token in _SPACES:
        return " "
    if token in _SIGNS:
        return _SIGNS[token]
    if _STYLE.fullmatch(token) or token == "\\!":
        return ""
    if token in (",", ";"):  # but not within 1,250
        is_thousands = text[-1:].isdigit() and re.match(r"\d{3}(?![\d.])", "".join(tokens[:-6:-1]))
        return token if is_thousands and not re.search(r"\.\d+$", text[-12:]) else f"{token} "
    return token.removeprefix("\\")
