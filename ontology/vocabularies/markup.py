"""Streams the records of an XML file of any size."""

from collections.abc import Iterator

from lxml import etree

from ontology.vocabularies.files import File, cut_short, open_bytes, wrong_kind


def read_elements(file: File, expected: str, *tags: str) -> Iterator[etree._Element]:
    """Each element with one of the names, in any namespace. It is emptied once the next is asked for."""
    found = False
    with open_bytes(file) as stream:
        try:
            for _, element in etree.iterparse(
                stream, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False, load_dtd=False, no_network=True
            ):
                found = True
                yield element
                element.clear()
                if (parent := element.getparent()) is not None:
                    del parent[: parent.index(element)]
        except etree.XMLSyntaxError as error:
            evidence = f"it is not whole XML ({error.msg})"
            raise (cut_short(file, evidence) if found else wrong_kind(file, expected, evidence)) from error
    if not found:
        raise wrong_kind(file, expected, f"it has no <{'> or <'.join(tags)}> element")
