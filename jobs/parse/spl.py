"""Drug labels in HL7's Structured Product Labeling, as DailyMed serves them."""

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from extraction.xml_parser import Element, locate, parse_xml
from jobs.parse.inline import flatten
from jobs.parse.labels import label_document
from jobs.parse.markup import MarkupReader
from schemas.errors import BadInputError
from schemas.ledger import RawRecord

_UNCLASSIFIED = "42229-5"  # such a subsection keeps the code of the section around it
# Releases of the SPL schema before 4 say Medicine where later ones say Product.
_PRODUCTS = (
    "component/structuredBody/component/section/subject/manufacturedProduct"
    "/*[self::manufacturedProduct or self::manufacturedMedicine]"
)
_PARTS = "part/*[self::partProduct or self::partMedicine]"
_CONTAINER = "*[self::containerPackagedProduct or self::containerPackagedMedicine]"
_ACTIVE = "ingredient[starts-with(@classCode, 'ACTI')]|activeIngredient"
_INACTIVE = "ingredient[@classCode='IACT']/*/name|inactiveIngredient/*/name"


def parse_spl(raw: RawRecord) -> DocumentBuilder:
    root = parse_xml(raw.content)
    set_id = _attribute(root, "setId", "root")
    if not set_id:
        raise BadInputError("unknown format: a <document> with no <setId>, so not SPL")
    products = root.xpath(_PRODUCTS)
    document = label_document(
        "dailymed",
        set_id,
        _attribute(root, "versionNumber", "value"),
        _attribute(root, "effectiveTime", "value"),
        [_own_name(product) for product in products],
        [flatten(name) for product in products for name in product.iterfind("asEntityWithGeneric/*/name")],
        [_attribute(approval, "id", "extension") for approval in root.iter("approval")],
    )
    heading = flatten(root.find("title"))
    document.title = document.title or heading or None
    document.publisher = flatten(root.find("author/assignedEntity/representedOrganization/name")) or None
    document.document_types = [kind] if (kind := _attribute(root, "code", "displayName")) else []

    builder = DocumentBuilder(document, locate(products[0] if products else root))
    markup = MarkupReader(builder, {})
    markup.mark_footnotes(root)
    if heading != document.title:
        with builder.section("Title", "", heading=False):
            builder.add("paragraph", heading, "/document/title")
    with builder.section("Products", "", "48780-1", heading=False):
        for product in products:
            _add_product(builder, product)
    for section in root.iterfind("component/structuredBody/component/section"):
        _add_section(builder, markup, section, is_top=True)
    return builder


def _own_name(product: Element) -> str:
    """The product's own name with its suffix, never that of a company nested under it."""
    name = product.find("name")
    return "" if name is None else canonical(" ".join(name.itertext()))


def _add_section(builder: DocumentBuilder, markup: MarkupReader, section: Element, is_top: bool) -> None:
    code, title = _attribute(section, "code", "code"), flatten(section.find("title"))
    classified = code != _UNCLASSIFIED
    name = title or (canonical(_attribute(section, "code", "displayName")) if classified else "")
    with builder.section(name, locate(section), code if classified or is_top else None, heading=bool(title)):
        for text in section.iterfind("excerpt/highlight/text"):
            with builder.section("Highlights", "", heading=False):
                markup.flow(text)
        for text in section.iterchildren("text"):
            markup.flow(text)
        for substance in section.iterfind("subject/identifiedSubstance/identifiedSubstance"):
            _add_classes(builder, substance)
        for inner in section.iterfind("component/section"):
            _add_section(builder, markup, inner, is_top=False)


def _add_product(builder: DocumentBuilder, product: Element) -> None:
    name = _own_name(product)
    builder.state("product", name, _code(product, "NDC"))
    for generic in product.iterfind("asEntityWithGeneric/*/name"):
        builder.state("generic_name", flatten(generic), subject=name)
    routes = product.xpath("../consumedIn/*/routeCode/@displayName")
    lines = {
        "Form": [_attribute(product, "formCode", "displayName")],
        "Route": routes,
        "Active ingredients": [_ingredient(builder, active, name) for active in product.xpath(_ACTIVE)],
        "Inactive ingredients": [flatten(inactive) for inactive in product.xpath(_INACTIVE)],
        "Packages": [_package(builder, content, name) for content in product.iterchildren("asContent")],
    }
    sentences = [f"{label}: {'; '.join(values)}." for label, values in lines.items() if any(values)]
    builder.add("paragraph", canonical(" ".join([f"{name}.", *sentences])), locate(product))
    for part in product.xpath(_PARTS):
        _add_product(builder, part)


def _ingredient(builder: DocumentBuilder, active: Element, product: str) -> str:
    substance = next(active.iterchildren("ingredientSubstance", "activeIngredientSubstance"), active)
    name = _own_name(substance)
    builder.state("ingredient", name, _code(substance, "UNII"), product)
    # The strength may be that of the active moiety, or of a reference substance, rather than of the salt.
    basis_path = {"ACTIM": "activeMoiety/activeMoiety/name", "ACTIR": "asEquivalentSubstance/definingSubstance/name"}
    basis = flatten(substance.find(basis_path.get(active.get("classCode", ""), "name")))
    return f"{name} {_quantity(active)}".strip() + (f" (as {basis})" if basis and basis != name else "")


def _package(builder: DocumentBuilder, content: Element, product: str) -> str:
    container = next(iter(content.xpath(_CONTAINER)), content)
    ndc = _attribute(container, "code", "code")
    text = f"{_quantity(content)} in {_attribute(container, 'formCode', 'displayName')}" + (
        f" (NDC {ndc})" if ndc else ""
    )
    if ndc:
        builder.state("package", text, f"NDC:{ndc}", product)
    return ", ".join([text, *(_package(builder, outer, product) for outer in container.iterchildren("asContent"))])


def _add_classes(builder: DocumentBuilder, substance: Element) -> None:
    """FDA's indexing files give a substance's pharmacologic classes."""
    name = _own_name(substance)
    builder.state("ingredient", name, _code(substance, "UNII"))
    classes = []
    for kind in substance.iterfind("asSpecializedKind/generalizedMaterialKind"):
        classes.append(_attribute(kind, "code", "displayName"))
        builder.state("drug_class", classes[-1], _code(kind, "MEDRT"), name)
    builder.add("paragraph", canonical(f"{name}: {'; '.join(classes)}") if classes else name, locate(substance))


def _quantity(holder: Element) -> str:
    """`12.5 mg`, or `5 mg per 1 mL`. UCUM's unit 1 means a count."""
    amounts = []
    for tag in ("numerator", "denominator"):
        value, unit = _attribute(holder, f"quantity/{tag}", "value"), _attribute(holder, f"quantity/{tag}", "unit")
        amounts.append(value if unit in ("", "1") else f"{value} {unit}")
    return amounts[0] if amounts[1] in ("", "1") else " per ".join(amounts)


def _code(element: Element, prefix: str) -> str | None:
    code = _attribute(element, "code", "code")
    return f"{prefix}:{code}" if code else None


def _attribute(element: Element, path: str, name: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get(name, "")
