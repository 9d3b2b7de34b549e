"""A GUDID device as readable text. Contacts are left out."""

from urllib.parse import quote

from extraction.building.builder import DocumentBuilder
from extraction.devices import DEVICE_PATH
from extraction.devices.record import DeviceRecord, Part, read_device, size_words
from jobs.parse.ctgov_results import labelled
from schemas.documents import Document
from schemas.ledger import RawRecord

_TEXTS = {
    "Brand": "brand_name",
    "Model": "model",
    "Catalog number": "catalog_number",
    "Company": "company",
    "Description": "description",
    "Record status": "record_status",
    "Distribution": "distribution_status",
    "MRI safety": "mri_safety",
}
_ANSWERS = {
    "Prescription": "prescription",
    "Over the counter": "over_the_counter",
    "Single use": "single_use",
    "Kit": "kit",
    "Combination product": "combination_product",
    "Labeled as containing latex": "labeled_contains_latex",
    "Packaged sterile": "sterile",
    "Sterilize before use": "sterilize_before_use",
}
# Each list's name, with the labels of an item's fields.
_LISTS = {
    "identifiers": {"Device identifier": "di", "Type": "di_type", "Issued by": "issuing_agency"},
    "gmdn": {"GMDN term": "gmdn_term", "GMDN code": "gmdn_code"},
    "products": {"FDA product code": "product_code", "Name": "product_name"},
    "submissions": {"Premarket submission": "submission"},
}


def parse_gudid(raw: RawRecord) -> DocumentBuilder:
    record = read_device(raw.content)
    device = record.device
    builder = DocumentBuilder(_document(record), device.locator)
    with builder.section(DEVICE_PATH, device.locator, heading=False):
        fields = {label: device.text(name) for label, name in _TEXTS.items()} | {"Published": device.day("published")}
        fields |= {label: {True: "yes", False: "no", None: None}[device.yes(name)] for label, name in _ANSWERS.items()}
        fields["Sterilization"] = "; ".join(device.texts("sterilization"))
        builder.add("paragraph", labelled(fields), device.locator)
        for name, labels in _LISTS.items():
            for item in device.parts(name):
                text = labelled({label: item.text(field) for label, field in labels.items()})
                builder.add("list_item", text, item.locator, 1)
        for product in record.classified:
            label = f"Device class of {product.text('product_code') or 'the product'}"
            builder.add("list_item", labelled({label: product.text("device_class")}), product.locator, 1)
        for size in device.parts("sizes"):
            builder.add("list_item", size_words(size), size.locator, 1)
    with builder.section("Storage and handling", device.locator, heading=False):
        for condition in device.parts("storage"):
            builder.add("list_item", _storage_words(condition), condition.locator, 1)
    with builder.section("GMDN definition", device.locator, heading=False):
        for term in device.parts("gmdn"):
            builder.add("paragraph", term.text("gmdn_definition"), term.locator)
    return builder


def _document(record: DeviceRecord) -> Document:
    device = record.device
    published, version = device.day("published") or "", device.text("version") or ""
    return Document(
        source="gudid",
        source_id=record.primary_di,
        title=" ".join(filter(None, [device.text("brand_name"), device.text("model")])) or record.primary_di,
        year=int(published[:4]) if published[:4].isdecimal() else None,
        url=f"https://accessgudid.nlm.nih.gov/devices/{quote(record.primary_di, safe='')}",
        licence="US government data; GMDN terms belong to the GMDN Agency",
        publisher=device.text("company"),
        document_types=["Device record"],
        revision=f"{version:0>6}:{device.day('version_date') or published}",
    )


def _storage_words(condition: Part) -> str:
    limits = {"Lowest": condition.quantity("low"), "Highest": condition.quantity("high")}
    return labelled({"": condition.text("storage_type"), **limits, "Condition": condition.text("storage_text")})
