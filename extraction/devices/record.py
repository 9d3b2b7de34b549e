"""One device from any of GUDID's forms: FDA's XML, AccessGUDID's JSON of the same shape, and openFDA's renaming."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from lxml import etree

from extraction.canonical import canonical
from extraction.xml_parser import parse_xml
from schemas.errors import BadInputError

# Our name: its path in GUDID, and in openFDA. The names after a list's own are paths within each of its items.
_PATHS = {
    "brand_name": ("brandName", "brand_name"),
    "model": ("versionModelNumber", "version_or_model_number"),
    "catalog_number": ("catalogNumber", "catalog_number"),
    "company": ("companyName", "company_name"),
    "description": ("deviceDescription", "device_description"),
    "version": ("publicVersionNumber", "public_version_number"),
    "version_date": ("publicVersionDate", "public_version_date"),
    "published": ("devicePublishDate", "publish_date"),
    "record_status": ("deviceRecordStatus", "record_status"),
    "distribution_status": ("deviceCommDistributionStatus", "commercial_distribution_status"),
    "mri_safety": ("MRISafetyStatus", "mri_safety"),
    "prescription": ("rx", "is_rx"),
    "over_the_counter": ("otc", "is_otc"),
    "single_use": ("singleUse", "is_single_use"),
    "kit": ("deviceKit", "is_kit"),
    "combination_product": ("deviceCombinationProduct", "is_combination_product"),
    "labeled_contains_latex": ("labeledContainsNRL", "is_labeled_as_nrl"),
    "sterile": ("sterilization/deviceSterile", "sterilization/is_sterile"),
    "sterilize_before_use": ("sterilization/sterilizationPriorToUse", "sterilization/is_sterilization_prior_use"),
    "sterilization": ("sterilization/methodTypes/sterilizationMethod", "sterilization/sterilization_methods"),
    "identifiers": ("identifiers/identifier", "identifiers"),
    "di": ("deviceId", "id"),
    "di_type": ("deviceIdType", "type"),
    "issuing_agency": ("deviceIdIssuingAgency", "issuing_agency"),
    "gmdn": ("gmdnTerms/gmdn", "gmdn_terms"),
    "gmdn_term": ("gmdnPTName", "name"),
    "gmdn_code": ("gmdnCode", "code"),
    "gmdn_definition": ("gmdnPTDefinition", "definition"),
    "products": ("productCodes/fdaProductCode", "product_codes"),
    "product_code": ("productCode", "code"),
    "product_name": ("productCodeName", "name"),
    "device_class": ("deviceClass", "openfda/device_class"),
    "submissions": ("premarketSubmissions/premarketSubmission", "premarket_submissions"),
    "submission": ("submissionNumber", "submission_number"),
    "sizes": ("deviceSizes/deviceSize", "device_sizes"),
    "size_type": ("sizeType", "type"),
    "size": ("size", ""),
    "size_text": ("sizeText", "text"),
    "storage": ("environmentalConditions/storageHandling", "storage"),
    "storage_type": ("storageHandlingType", "type"),
    "low": ("storageHandlingLow", "low"),
    "high": ("storageHandlingHigh", "high"),
    "storage_text": ("storageHandlingSpecialConditionText", "special_conditions"),
    "value": ("value", "value"),
    "unit": ("unit", "unit"),
}


class Part(NamedTuple):
    """The device, or something within it, with its way back into the record."""

    data: Any
    locator: str
    is_openfda: bool = False

    def parts(self, name: str) -> list["Part"]:
        found = [self]
        for key in filter(None, _PATHS[name][self.is_openfda].split("/")):
            found = [child for part in found for child in part._children(key)]
        return found

    def texts(self, name: str) -> list[str]:
        return [text for part in self.parts(name) if (text := part._text())]

    def text(self, name: str) -> str | None:
        return next(iter(self.texts(name)), None)

    def yes(self, name: str) -> bool | None:
        return {"true": True, "false": False}.get((self.text(name) or "").lower())

    def day(self, name: str) -> str | None:
        return (self.text(name) or "").partition("T")[0] or None

    def quantity(self, name: str) -> str | None:
        """`28 Millimeter`"""
        for part in self.parts(name):
            if value := part.text("value"):
                return f"{value} {part.text('unit') or ''}".strip()
        return None

    def _children(self, key: str) -> Iterator["Part"]:
        if isinstance(self.data, etree._Element):
            elements = list(self.data.iterchildren(f"{{*}}{key}"))
            for number, element in enumerate(elements, 1):
                yield Part(element, f"{self.locator}/{key}[{number}]" if len(elements) > 1 else f"{self.locator}/{key}")
            # FDA's release has <size unit="…" value="…"/>, where openFDA's merged form has elements.
            if not elements and key in self.data.attrib:
                yield Part(self.data.get(key), f"{self.locator}/@{key}")
        elif isinstance(self.data, dict) and (value := self.data.get(key)) is not None:
            if isinstance(value, list):
                yield from (Part(item, f"{self.locator}/{key}/{n}", self.is_openfda) for n, item in enumerate(value))
            else:
                yield Part(value, f"{self.locator}/{key}", self.is_openfda)

    def _text(self) -> str:
        if not isinstance(self.data, etree._Element):
            return canonical(str(self.data)) if isinstance(self.data, str | int | float) else ""
        if len(self.data):
            raise BadInputError(f"not a GUDID device: {self.locator} holds markup or an entity, and not plain text")
        return canonical(self.data.text or "")


class DeviceRecord(NamedTuple):
    device: Part
    primary: Part  # its primary identifier
    primary_di: str
    classified: list[Part]  # the product codes that may state a device class


def read_device(content: bytes) -> DeviceRecord:
    try:
        device, classified = _from_xml(content) if content.lstrip().startswith(b"<") else _from_json(content)
    except (etree.XMLSyntaxError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"not a GUDID device: {error}; download the whole record again") from error
    for identifier in device.parts("identifiers"):
        if (identifier.text("di_type") or "").lower() == "primary" and (di := identifier.text("di")):
            return DeviceRecord(device, identifier, di, classified or device.parts("products"))
    raise BadInputError("not a GUDID device: it has no primary device identifier")


def size_words(size: Part) -> str:
    """`Outer Diameter: 28 Millimeter`"""
    given = ", ".join(filter(None, [size.quantity("size"), size.text("size_text")]))
    return given and f"{size.text('size_type') or 'Size'}: {given}"


def _from_xml(content: bytes) -> tuple[Part, list[Part]]:
    root = parse_xml(content)
    name = etree.QName(root).localname
    return Part(root, "/device") if name == "device" else Part(root.find("{*}device"), f"/{name}/device"), []


def _from_json(content: bytes) -> tuple[Part, list[Part]]:
    reply = Part(msgspec.json.decode(content, type=dict[str, Any]), "")
    for wrapper in reply._children("gudid"):
        return next(wrapper._children("device"), wrapper), list(reply._children("productCodes"))
    return reply._replace(is_openfda=isinstance(reply.data.get("identifiers"), list)), []
