"""The words of a JATS, PubMed or SPL element as one line, in which no mark fuses with a number.

10<sup>9</sup>/L          10⁹/L            0.74<xref ref-type="bibr">12</xref>   0.74 [12]
0.74<sup>a</sup>          0.74^a           HbA<sub>1c</sub>                      HbA1c
"""

import re
from collections.abc import Callable, Collection, Mapping
from html.entities import html5
from typing import Any

from lxml import etree

from extraction.canonical import CAN_BE_RAISED, canonical, raise_text
from extraction.xml_parser import Element
from schemas.errors import BadInputError

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_CUT = "\uffff"  # XML cannot hold it, so it can stand for the place of a nested block
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_UNDERLINED = {">": "≥", "<": "≤", "+": "±"}
_OPENS_NUMBER = re.compile(r"\s*[-+−–]?\.?[0-9]")
_CITATION_GAP = re.compile(r"\s*+[,;–—−-]?\s*+")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}[a-z]?")
_TEX_BODY = re.compile(r"(?>.*?\\begin\{document\})(.*)\\end\{document\}", re.DOTALL)
_CITATIONS = frozenset({"bibr", "ref"})
_NOTES = frozenset({"fn", "table-fn", "aff", "author-notes", "corresp"})


class Line:
    """Collects one line. Elements whose tag is in `lifted` are left out of it, and listed in `nested`."""

    __slots__ = ("_citation", "_lifted", "_marks", "_parts", "nested")

    def __init__(self, lifted: Collection[str] = (), marks: Mapping[Any, str] | None = None) -> None:
        self._parts: list[str] = []
        self._lifted = lifted
        self._marks = marks or {}  # of footnotes that have no label of their own, by element and by id
        self._citation: tuple[Element, int | None] | None = None  # the last one, and the part that brackets it
        self.nested: list[Element] = []

    def pieces(self, element: Element) -> list[str]:
        """The text before, between and after the `nested` elements; not yet canonical."""
        self._walk(element)
        return "".join(self._parts).split(_CUT)

    def _walk(self, element: Element) -> None:
        parts = self._parts
        if text := element.text:
            parts.append(text)
        for child in element:
            tag = child.tag
            if tag in self._lifted:
                if tag == "footnote":
                    self._footnote_mark(child)
                parts.append(_CUT)
                self.nested.append(child)
            elif handle := _HANDLERS.get(tag):
                handle(self, child)
            elif len(child):
                self._walk(child)
            elif text := child.text:
                parts.append(text)
            if text := child.tail:
                parts.append(text)

    def _last_character(self) -> str:
        return self._parts[-1][-1] if self._parts else " "

    def _append_mark(self, mark: str, element: Element) -> None:
        """Keeps `^a` off the word or number after it."""
        if mark:
            fuses = mark[-1].isascii() and mark[-1].isalnum() and (element.tail or " ")[0].isalnum()
            self._parts.append(f"{mark} " if fuses else mark)

    def _superscript(self, element: Element) -> None:
        if len(element) and element[0].get("ref-type") in _CITATIONS:
            # Words before the first citation are an exponent, unless they are its opening bracket or more citations.
            power = canonical(element.text or "")
            marks = canonical("".join(element.itertext()))
            if CAN_BE_RAISED.fullmatch(power):
                self._parts.append(raise_text(power))
                marks = marks.removeprefix(power).lstrip()
            self._citation_mark(element, marks, raised=True)
            return
        text = flatten(element, self._marks)
        self._append_mark(text if text.startswith("^") else raise_text(text), element)
        if (element.text or "").endswith(" "):
            self._parts.append(" ")

    def _underline(self, element: Element) -> None:
        """Typists make ≥, ≤ and ± by underlining."""
        sign = (element.text or "").strip()
        if sign in _UNDERLINED and not len(element) and "underline" in element.get("styleCode", "underline"):
            self._parts.append((element.text or "").replace(sign, _UNDERLINED[sign]))
        else:
            self._walk(element)

    def _image(self, element: Element) -> None:
        """Inside a line it is usually a symbol, without which its neighbours would run together."""
        if self._parts and (element.tail or "").strip():
            self._parts.append("[image]")

    def _subscript(self, element: Element) -> None:
        text = flatten(element)
        if text[:1].isdigit() and self._last_character().isdigit():
            text = text.translate(_LOWERED) if text.isdigit() else f"_{text}"
        if text:
            self._parts.append(f"{text} " if text[-1].isdigit() and (element.tail or " ")[0].isdigit() else text)

    def _cross_reference(self, element: Element) -> None:
        kind, raised = element.get("ref-type"), len(element) > 0 and element.find("sup") is not None
        text = canonical("".join(element.itertext()) if len(element) else element.text or "")
        if kind in _CITATIONS or (kind not in _NOTES and text[:1].isdigit() and self._last_character().isdigit()):
            self._citation_mark(element, text, raised)
        elif kind in _NOTES and (raised or len(text) <= 3):
            self._append_mark(raise_text(text), element)
        else:
            self._walk(element)

    def _citation_mark(self, element: Element, text: str, raised: bool) -> None:
        parts, last, bracket = self._parts, self._last_character(), None
        if not text:
            return
        previous = element.getprevious()
        if self._citation and self._citation[0] is previous and _CITATION_GAP.fullmatch(previous.tail or ""):
            # The next of a list, as in `12, 14–16`: it shares the brackets of the first.
            if (bracket := self._citation[1]) is None:
                parts.append(text if previous.tail else f" {text}")
            else:
                parts[bracket:] = [f"{parts[bracket][:-1]}{previous.tail or ','}{text}]"]
        elif not text[0].isdigit() or last in "[(" or (last.isspace() and not raised and _YEAR.fullmatch(text)):
            parts.append(text)
        else:
            bracket = len(parts)
            parts.append(f" [{text}]")
        self._citation = element, bracket

    def _footnote_mark(self, element: Element) -> None:
        self._append_mark(self._marks.get(element.get("IDREF", element), ""), element)

    def _line_break(self, element: Element) -> None:
        """Two numbers on lines of their own must not read as one with a space in it."""
        if not self._parts:
            self._walk(element)
            self._parts.append(" ")
            return
        while len(self._parts) > 1 and self._parts[-1].isspace() and self._parts[-2].isspace():
            self._parts.pop()  # or each of a run of breaks would look back over all the others
        after = (element.text or element.tail or "") if not len(element) else "".join(element.itertext())
        before = next((part.rstrip() for part in reversed(self._parts) if not part.isspace()), "")
        stacked = before[-1:].isdigit() and _OPENS_NUMBER.match(after)
        is_item = element.tag in ("list-item", "item", "li", "tr") and before[-1:] not in ("", ":", ";", ".")
        if stacked or is_item:
            while self._parts[-1].isspace():
                self._parts.pop()
            self._parts[-1] = before + ";"
        self._parts.append(" ")
        self._walk(element)
        self._parts.append(" ")

    def _alternatives(self, element: Element) -> None:
        for tag in (f"{_MATHML}math", "textual-form", "tex-math"):
            if (form := element.find(tag)) is not None:
                return _HANDLERS.get(tag, Line._walk)(self, form)
        return self._walk(element)

    def _tex(self, element: Element) -> None:
        body = _TEX_BODY.match(element.text or "")
        self._parts.append(f" {body[1] if body else element.text or ''} ")

    def _math(self, element: Element) -> None:
        if text := _formula(element):
            self._parts.append(f" {text}" if self._last_character().isdigit() else text)

    def _entity(self, element: Element) -> None:
        # DTDs give JATS the same named characters as HTML. Dropping one would turn 0.69&ndash;0.90 into a number.
        name = (element.text or "").strip("&;")
        if f"{name};" not in html5:
            raise BadInputError(f"unresolved entity: &{name}; is not a standard character, and medkg loads no DTD")
        self._parts.append(html5[f"{name};"])

    def _nothing(self, element: Element) -> None:
        pass


_HANDLERS: dict[Any, Callable[[Line, Element], None]] = {
    "sup": Line._superscript,
    "sub": Line._subscript,
    "xref": Line._cross_reference,
    "linkHtml": Line._cross_reference,
    "footnoteRef": Line._footnote_mark,
    "alternatives": Line._alternatives,
    "tex-math": Line._tex,
    f"{_MATHML}math": Line._math,
    "math": Line._math,
    etree.Entity: Line._entity,
    **dict.fromkeys(
        ("break", "br", "hr", "p", "paragraph", "list-item", "item", "title", "label", "caption"), Line._line_break
    ),
    **dict.fromkeys(("tr", "td", "th", "term", "def", "fn", "footnote", "disp-formula"), Line._line_break),
    **dict.fromkeys(("li", "div", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"), Line._line_break),
    **dict.fromkeys(("object-id", "alt-text", "long-desc", "permissions", "graphic"), Line._nothing),
    **dict.fromkeys(("underline", "u", "content"), Line._underline),
    "inline-graphic": Line._image,
}


def flatten(element: Element | None, marks: Mapping[Any, str] | None = None) -> str:
    if element is None:
        return ""
    return canonical(Line((), marks).pieces(element)[0] if len(element) else element.text or "")


def _formula(element: Element) -> str:
    if isinstance(element, etree._Entity):
        return html5.get((element.text or "")[1:], "?") + (element.tail or "").strip()
    tag = str(element.tag).removeprefix(_MATHML)
    terms = [] if tag.startswith("annotation") else [(element.text or "").strip(), *map(_formula, element)]
    grouped = [f"({term})" if re.search(r".[-+−×/= ]", term) else term for term in terms[1:]]
    match tag, grouped:
        case "msup", [base, power]:
            return base + raise_text(power)
        case "msub", [base, index]:
            return f"{base}_{index}"
        case "msubsup", [base, index, power]:
            return f"{base}_{index}{raise_text(power)}"
        case "mfrac", [above, below]:
            return f"({above}/{below})"
        case "msqrt", _:
            return f"√({''.join(terms)})"
        case "mtable" | "mtr" | "mfenced" | "mroot" | "munder" | "mover" | "munderover", _:
            return f"({', '.join(terms[1:])})"
        case "mspace", _:
            return " "
    return "".join(terms)
