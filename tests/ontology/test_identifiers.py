import gzip
import json
import lzma
import re
import time

import pytest

from ontology.identifiers import find_identifiers, is_valid, normalise

SICI = "10.1002/(SICI)1097-0258(19981230)17:24<2815::AID-SIM110>3.0.CO;2-8"


@pytest.mark.parametrize(
    ("scheme", "text", "value"),
    [
        ("nct", " nct 03036124", "NCT03036124"),
        ("nct", "https://clinicaltrials.gov/study/NCT03036124", "NCT03036124"),
        ("nct", "NCT0303612", None),
        ("nct", "NCT٠٣٠٣٦١٢٤", None),
        ("pmid", "31535829", "31535829"),
        ("pmid", "https://pubmed.ncbi.nlm.nih.gov/31535829/", "31535829"),
        ("pmid", "0", None),
        ("pmcid", "PMCID: pmc4558893.2", "PMC4558893"),
        ("pmcid", "4558893", "PMC4558893"),
        ("doi", SICI, SICI.lower()),
        ("doi", "https://doi.org/10.1056%2FNEJMoa1911303", "10.1056/nejmoa1911303"),
        ("doi", "doi:10.1038/oby.2012.97.", "10.1038/oby.2012.97"),
        ("doi", "10.056/NEJMoa1702752", None),
        ("loinc", "LOINC:2160-0", "2160-0"),
        ("loinc", "2160-1", None),
        ("unii", "9100l32l2n", "9100L32L2N"),
        ("unii", "9100L32L2M", None),
        ("snomed", "SNOMEDCT_US:84114007", "84114007"),
        ("snomed", "48114007", None),
        ("gtin", "844588018640", "00844588018640"),
        ("gtin", "00844588018641", None),
        ("rxcui", "RxCUI 6809", "6809"),
        ("rxcui", "6809", None),
    ],
)
def test_normalise(scheme, text, value):
    assert normalise(scheme, text) == value


def test_identifiers_are_found_with_their_offsets():
    text = (
        f"😀 DAPA-HF (NCT03036124; doi:10.1056/NEJMoa1911303). PMID: 31535829, PMC4558893 [{SICI}], "
        "LOINC code 2160-0, UNII 9100L32L2N, SNOMED CT 84114007, UDI(01)00844588018640(17)250101, RxNorm:6809."
    )
    assert [(found.scheme, text[found.start : found.end]) for found in find_identifiers(text)] == [
        ("nct", "NCT03036124"),
        ("doi", "10.1056/NEJMoa1911303"),
        ("pmid", "31535829"),
        ("pmcid", "PMC4558893"),
        ("doi", SICI),
        ("loinc", "2160-0"),
        ("unii", "9100L32L2N"),
        ("snomed", "84114007"),
        ("gtin", "00844588018640"),
        ("rxcui", "6809"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "31535829 2160-0 84114007 9100L32L2N 00844588018640 6809",
        "NCT030361245 and ANCT03036124",
        "LOINC 2160-1, LOINC 2160-01 and the RxNorm 2024 release",
        "110.1056/x, 10.1056/) and 10.5/12",
    ],
)
def test_bare_and_broken_numbers_are_not_found(text):
    assert find_identifiers(text) == []


@pytest.mark.parametrize("piece", ["1", "10.", "10.1000/(", "10.1000/)", "PMID ", " "])
def test_repetitive_text_is_searched_quickly(piece):
    start = time.process_time()
    find_identifiers(piece * (200_000 // len(piece)))
    assert time.process_time() - start < 2


def unpacked(path):
    return (gzip if path.suffix == ".gz" else lzma).decompress(path.read_bytes()).decode()


@pytest.mark.parametrize(
    ("scheme", "name", "pattern", "count"),
    [
        ("unii", "vocab/unii/UNII_Names.txt.xz", r"\t([0-9A-Z]{10})\t", 161712),
        ("snomed", "vocab/hpo/hp.obo.xz", r"SNOMEDCT_US:(\d+)", 4000),
        (
            "gtin",
            "sources/devices/gudid_devices.xml.gz",
            r"<deviceId>(\w+)</deviceId>\s*<deviceIdType>[^<]*</deviceIdType>\s*<deviceIdIssuingAgency>GS1",
            3537,
        ),
    ],
)
def test_real_codes_pass_and_fail_with_one_digit_changed(shared, scheme, name, pattern, count):
    codes = sorted(set(re.findall(pattern, unpacked(shared / name))))
    assert len(codes) >= count
    assert [code for code in codes if not is_valid(scheme, code)] == []
    changed = (code[:1] + ("1" if code[1] == "0" else "0") + code[2:] for code in codes[:4000])
    assert [code for code in changed if is_valid(scheme, code)] == []


def test_real_loinc_codes(shared):
    codes = json.loads(unpacked(shared / "vocab/loinc/loinc_unit.json.gz")).keys() - {"version"}
    # The list holds both 6028-5 and this misprint of it.
    assert (len(codes), [code for code in codes if not is_valid("loinc", code)]) == (35692, ["6028-3"])
