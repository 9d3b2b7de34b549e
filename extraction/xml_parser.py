"""The one way XML is parsed: no DTD is loaded, no entity is resolved and nothing is fetched."""

from lxml import etree

from schemas.errors import BadInputError

Element = etree._Element

# Leave `collect_ids` alone: switching it off makes libxml2 load the DTD despite `load_dtd`.
_PARSER = etree.XMLParser(
    resolve_entities=False,
    load_dtd=False,
    no_network=True,
    remove_comments=True,
    remove_pis=True,
)


def parse_xml(content: bytes | str) -> Element:
    """The root element, with the document's default namespace taken off its tags."""
    try:
        root = etree.fromstring(content, _PARSER)
    except etree.XMLSyntaxError as error:
        raise BadInputError(f"not well-formed XML: {error.msg}; download the whole record again") from error
    if namespace := root.nsmap.get(None):
        for element in root.iter(f"{{{namespace}}}*"):
            element.tag = str(element.tag)[len(namespace) + 2 :]
        etree.cleanup_namespaces(root)
    return root


def locate(element: Element) -> str:
    return element.getroottree().getpath(element)
