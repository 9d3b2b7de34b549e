"""Telling a saved page's own content from the site around it."""

import re

from extraction.xml_parser import Element

_FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "dialog", "input", "label", "menu"})
_FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "toolbar"})
# A word of a class or an id: "main-nav", "content-toolbar", "cookie_banner"
_FURNITURE_NAME = re.compile(
    r"(?i)(?<![a-z])(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|aside|toolbar|masthead|cookies?|share|social"
    r"|skip|login|subscribe|pagination|advert|sr-only|screen-reader|visually-?hidden|(?:site|page|global)[-_]?header"
    r"|(?<!table[-_])footer)(?![a-z])|^header$"
)
_MOST_OF_THE_PAGE = 0.5  # an element with more of the text than this is the content, whatever it is called


def page_content(root: Element) -> Element:
    """The element that holds the content. The furniture in it is emptied, so that XPaths still fit the raw page."""
    body = root.find("body")
    if body is None:
        return root
    for script in list(body.iter("script", "style")):
        script.clear(keep_tail=True)
    mains = [element for element in body.iter() if element.tag == "main" or element.get("role") == "main"]
    content = max(mains, key=_length, default=body)
    content = content if _length(content) else body
    most = _length(content) * _MOST_OF_THE_PAGE
    pending = list(content)
    while pending:
        element = pending.pop()
        if _is_furniture(element, content is body) and (element.tag == "nav" or _length(element) <= most):
            element.clear(keep_tail=True)
        elif element.tag != "table" or element.find(".//table") is not None:
            pending.extend(element)
    return content


def _is_furniture(element: Element, whole_page: bool) -> bool:
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.tag == "button":  # one in a heading opens a folded section, and is its title
        return next(element.iterancestors("h1", "h2", "h3", "h4", "h5", "h6"), None) is None
    if element.tag == "header" and whole_page and next(element.iterancestors("article", "section"), None) is None:
        return True
    if element.tag in ("ul", "ol") and len(element) > 2 and sum(map(_length, element.iter("a"))) == _length(element):
        return True  # a list of nothing but links
    return any(_FURNITURE_NAME.search(element.get(name, "")) for name in ("class", "id"))


def _length(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())
