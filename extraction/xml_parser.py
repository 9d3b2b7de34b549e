"""The one way XML is parsed: no DTD is loaded, no entity is resolved and nothing is fetched."""

from lxml import etree

from schemas.errors import BadInputError
from schemas.limits import MARKUP_DEPTH, MARKUP_SIBLINGS, MARKUP_TAGS

Element = etree._Element

# Leave `collect_ids` alone: switching it off makes libxml2 load the DTD despite `load_dtd`.
_PARSER = etree.XMLParser(
    resolve_entities=False,
    load_dtd=False,
    no_network=True,
    remove_comments=True,
    remove_pis=True,
)
_HAS_DEEP_ELEMENT = etree.XPath(f"boolean({'/*' * (MARKUP_DEPTH + 1)})")
_HAS_WIDE_ELEMENT = etree.XPath(f"boolean(//*/*[{MARKUP_SIBLINGS + 1}])")
_TOO_DEEP = f"too deep: the markup is nested over {MARKUP_DEPTH} levels; look for tags that are never closed"


def parse_xml(content: bytes | str) -> Element:
    """The root element, with the document's default namespace taken off its tags."""
    try:
        root = parse_within_limits(content.encode(errors="replace") if isinstance(content, str) else content, _PARSER)
    except etree.XMLSyntaxError as error:
        check_parser_limit(error.msg)
        if "encoding" in error.msg.lower():
            raise BadInputError(f"not UTF-8: {error.msg}; save it as UTF-8, or declare its encoding") from error
        raise BadInputError(f"not well-formed XML: {error.msg}; download the whole record again") from error
    if namespace := root.nsmap.get(None):
        for element in root.iter(f"{{{namespace}}}*"):
            element.tag = str(element.tag)[len(namespace) + 2 :]
        etree.cleanup_namespaces(root)
    return root


def parse_within_limits(content: bytes, parser: "etree.XMLParser | etree.HTMLParser") -> Element:
    tags = content.count(b"<")
    if tags > MARKUP_TAGS:
        raise BadInputError(f"too large: the record has over {MARKUP_TAGS:,} tags; split it")
    root = etree.fromstring(content, parser)
    if root is not None and tags > MARKUP_DEPTH and _HAS_DEEP_ELEMENT(root):
        raise BadInputError(_TOO_DEEP)
    if root is not None and tags > MARKUP_SIBLINGS and _HAS_WIDE_ELEMENT(root):
        raise BadInputError(f"too large: one element has over {MARKUP_SIBLINGS:,} children; split the record")
    return root


def check_parser_limit(message: str) -> None:
    """libxml2 reports its own limits as errors of syntax, and advises an option that users do not have."""
    if "Excessive depth" in message:
        raise BadInputError(_TOO_DEEP)
    if "XML_PARSE_HUGE" in message or "amplification" in message:
        raise BadInputError("too large: a text, attribute or entity of the record is over 10 MB; split it")


def locate(element: Element) -> str:
    return element.getroottree().getpath(element)
