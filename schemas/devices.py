"""Medical devices, as their labelers describe them to the FDA's GUDID."""

from collections.abc import Sequence

from schemas.facts import Fact


class Device(Fact, kw_only=True):
    primary_di: str
    issuing_agency: str | None = None
    other_dis: Sequence[str] = ()  # of packages, units of use and earlier versions
    brand_name: str | None = None
    model: str | None = None
    catalog_number: str | None = None
    company: str | None = None
    description: str | None = None
    published: str | None = None
    distribution_status: str | None = None
    mri_safety: str | None = None
    prescription: bool | None = None
    over_the_counter: bool | None = None
    single_use: bool | None = None
    kit: bool | None = None
    combination_product: bool | None = None
    labeled_contains_latex: bool | None = None  # false says only that the label has no such warning
    sterile: bool | None = None
    sterilize_before_use: bool | None = None
    gmdn_terms: Sequence[str] = ()
    gmdn_codes: Sequence[str] = ()
    product_codes: Sequence[str] = ()
    device_classes: Sequence[str] = ()
    premarket_submissions: Sequence[str] = ()
    sizes: Sequence[str] = ()
