"""A device's row, read from its GUDID record as data."""

from collections.abc import Iterable

from extraction.devices.record import Part, read_device, size_words
from extraction.reading import Reading
from schemas.devices import Device

DEVICE_PATH = "Device"  # the section that holds every value of the row


def devices(content: bytes, reading: Reading) -> list[Device]:
    """`reading` is of the document that the parser made from `content`."""
    if reading.document.source != "gudid":
        return []
    device, primary, primary_di, classified = read_device(content)
    blocks = [block for block in reading.blocks if block.path == DEVICE_PATH]
    row = Device(
        **reading.cite(blocks[0], blocks[0].start_char, blocks[-1].end_char, "device"),
        primary_di=primary_di,
        issuing_agency=primary.text("issuing_agency"),
        other_dis=[di for di in _each(device.parts("identifiers"), "di") if di != primary_di],
        brand_name=device.text("brand_name"),
        model=device.text("model"),
        catalog_number=device.text("catalog_number"),
        company=device.text("company"),
        description=device.text("description"),
        published=device.day("published"),
        distribution_status=device.text("distribution_status"),
        mri_safety=device.text("mri_safety"),
        prescription=device.yes("prescription"),
        over_the_counter=device.yes("over_the_counter"),
        single_use=device.yes("single_use"),
        kit=device.yes("kit"),
        combination_product=device.yes("combination_product"),
        labeled_contains_latex=device.yes("labeled_contains_latex"),
        sterile=device.yes("sterile"),
        sterilize_before_use=device.yes("sterilize_before_use"),
        gmdn_terms=_each(device.parts("gmdn"), "gmdn_term"),
        gmdn_codes=_each(device.parts("gmdn"), "gmdn_code"),
        product_codes=_each(device.parts("products"), "product_code"),
        device_classes=_each(classified, "device_class"),
        premarket_submissions=_each(device.parts("submissions"), "submission"),
        sizes=list(filter(None, map(size_words, device.parts("sizes")))),
    )
    return [row]


def _each(parts: Iterable[Part], name: str) -> list[str]:
    return list(dict.fromkeys(text for part in parts for text in part.texts(name)))
