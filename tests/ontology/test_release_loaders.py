"""Loaders of releases that span several files, on made-up content in the publishers' layouts."""

import zipfile

import pytest

from ontology.vocabularies import read_vocabulary
from schemas.concepts import Name, Term
from schemas.errors import BadInputError


def atom(concept, source, term_type, text, code="", status="", language="ENG", suppress="N"):
    return f"{concept}|{language}|{status}||PF||Y|||||{source}|{term_type}|{code or concept}|{text}|0|{suppress}||"


def relation(first, second, attribute, source="RXNORM"):
    return f"{first}||CUI|RO|{second}||CUI|{attribute}|||{source}||||N||"


def links(attribute, inverse, *pairs):
    return [relation(b, a, attribute) for a, b in pairs] + [relation(a, b, inverse) for a, b in pairs]


def tabs(*lines):
    return [line.replace("|", "\t") for line in lines]


FULL_NAME, SYNONYM = "900000000000003001", "900000000000013009"
RELEASES = {
    "rxnorm": {
        "rrf/RXNCONSO.RRF": [
            atom(1, "RXNORM", "IN", "zorbinib"),
            atom(1, "MTHSPL", "SU", "ZORBINIB", "AAAAAAAAAI"),
            atom(1, "MSH", "NM", "zorbinib", "C000001"),
            atom(1, "MSH", "PCE", "ZB-1", "C000002"),
            atom(1, "MMSL", "GN", "a restricted name"),
            atom(2, "RXNORM", "IN", "quellazide"),
            atom(2, "MTHSPL", "SU", "QUELLAZIDE", "U1"),
            atom(2, "MTHSPL", "SU", "QUELLAZIDE HYDRATE", "U2"),
            atom(3, "RXNORM", "PIN", "zorbinib sodium"),
            atom(4, "RXNORM", "MIN", "quellazide / zorbinib"),
            atom(5, "RXNORM", "BN", "Zorba"),
            atom(6, "RXNORM", "BN", "Zorba Plus"),
            atom(7, "RXNORM", "BN", "Zorba Night"),
            atom(8, "RXNORM", "SCD", "zorbinib 5 MG Oral Tablet"),
        ],
        "rrf/RXNREL.RRF": links("form_of", "has_form", (3, 1))
        + links("has_part", "part_of", (4, 1), (4, 2))
        + links("tradename_of", "has_tradename", (5, 1), (6, 1), (6, 2), (7, 1), (7, 99)),
        "rrf/RXNCUI.RRF": ["10|a|b|1|1|", "11|a|b|2|1|", "11|a|b|2|2|"],
        "prescribe/rrf/RXNCONSO.RRF": [atom(1, "RXNORM", "IN", "zorbinib")],
    },
    "umls": {
        "2099AA/META/MRCONSO.RRF": [
            atom("C0000001", "MSH", "MH", "Zorbosis", "D000001", "P"),
            atom("C0000002", "MSH", "PEP", "Zorbosis, Acute", "D000001", "S"),
            atom("C0000002", "SNOMEDCT_US", "PT", "Acute zorbosis", "102", "P"),
            atom("C0000002", "HPO", "PT", "Acute zorbosis", "HP:0000002", "S"),
            atom("C0000002", "NCI", "AB", "AZ", "C2", "S"),
            atom("C0000002", "NCI", "SY", "Zorb", "C2", "S", suppress="Y"),
            atom("C0000002", "MSHFRE", "MH", "Zorbose", "D2", "P", "FRE"),
            atom("C0000003", "NCI", "PT", "Zorbland", "C3", "P"),
        ],
        "2099AA/META/MRSTY.RRF": ["C0000001|T047|||||", "C0000002|T047|||||", "C0000003|T083|||||"],
        "2099AA/META/MRREL.RRF": [
            relation("C0000001", "C0000002", "isa", "NCI"),
            relation("C0000002", "C0000001", "inverse_isa", "NCI"),
        ],
        "2099AA/META/MRCUI.RRF": ["C0000008|2098AA|SY|||C0000001|Y|", "C0000009|2098AA|RB|||C0000001|Y|"],
    },
    "snomed": {
        "Snapshot/Terminology/sct2_Concept_Snapshot_INT_20990101.txt": tabs(
            "id|effectiveTime|active|moduleId|definitionStatusId",
            *(f"{concept}||{active}||" for concept, active in {100: 1, 101: 1, 103: 0, 104: 0, 102: 1}.items()),
        ),
        "Snapshot/Terminology/sct2_Description_Snapshot-en_INT_20990101.txt": tabs(
            "id|effectiveTime|active|moduleId|conceptId|languageCode|typeId|term|caseSignificanceId",
            f"1||1||100|en|{FULL_NAME}|Root (root)|",
            f"2||1||101|en|{FULL_NAME}|Zorbosis (disorder)|",
            f'3||1||101|en|{SYNONYM}|"Blue" zorb|',
            f"4||0||101|en|{SYNONYM}|Old zorb|",
            f"5||1||103|en|{FULL_NAME}|Zorbosis NOS|",
            f"6||1||104|en|{FULL_NAME}|Zorb or quell (disorder)|",
            f"7||1||102|en|{FULL_NAME}|Zorbosis (acute) (disorder)|",
        ),
        "Snapshot/Terminology/sct2_Relationship_Snapshot_INT_20990101.txt": tabs(
            "id|effectiveTime|active|moduleId|sourceId|destinationId|relationshipGroup|typeId",
            "1||1||101|100|0|116680003",
            "2||0||101|102|0|116680003",
            "3||1||101|102|0|363698007",
            "4||1||102|101|0|116680003",
        ),
        "Snapshot/Refset/Content/der2_cRefset_AssociationSnapshot_INT_20990101.txt": tabs(
            "id|effectiveTime|active|moduleId|refsetId|referencedComponentId|targetComponentId",
            "a||1||900000000000527005|103|101",
            "b||1||900000000000523009|104|101",
        ),
        "Full/Terminology/sct2_Concept_Full_INT_20990101.txt": ["never read"],
    },
    "meddra": {
        "MedAscii/soc.asc": ["1$Zorb disorders$Zorb$$$$$$$$"],
        "MedAscii/hlgt.asc": ["2$Zorb group$$$$$$$$"],
        "MedAscii/hlt.asc": ["3$Zorboses$$$$$$$$"],
        "MedAscii/pt.asc": ["4$Zorbaemia$$1$$$$$$$$"],
        "MedAscii/llt.asc": ["5$Zorbémia$4$$$$$$$Y$$", "6$Zorb NOS$4$$$$$$$N$$", "4$Zorbaemia$4$$$$$$$Y$$"],
        "MedAscii/soc_hlgt.asc": ["1$2$"],
        "MedAscii/hlgt_hlt.asc": ["2$3$"],
        "MedAscii/hlt_pt.asc": ["3$4$"],
    },
    "loinc": {
        "LoincTable/Loinc.csv": [
            "LOINC_NUM,COMPONENT,SCALE_TYP,CLASSTYPE,STATUS,SHORTNAME,LONG_COMMON_NAME",
            '1-8,Zorbin,Qn,1,ACTIVE,Zorb Ser,"Zorbin in Serum, fasting"',
            "2-6,,Qn,1,DEPRECATED,,Deprecated Zorbin",
            "3-4,,Doc,2,ACTIVE,,Zorb note",
        ],
        "LoincTable/MapTo.csv": ["LOINC,MAP_TO,COMMENT", "2-6,1-8,"],
    },
    "gudid": {
        "gmdnTerms.txt": [
            "PrimaryDI|gmdnPTName|gmdnPTDefinition|gmdnCode|gmdnCodeStatus|implantable",
            '1|Zorb stent|"A 2"" tube | mesh"|11111|Active|true',
            "2|Zorb stent|A tube|11111|Active|true",
            "3|Zorb lamp|A lamp|22222|Obsolete|false",
        ],
        "productCodes.txt": ["PrimaryDI|productCode|productCodeName", "1|ZZZ|Stent, zorb"],
    },
    "icd11": {
        "SimpleTabulation-ICD-11-MMS-en.txt": tabs(
            "Foundation URI|Linearization URI|Code|BlockId|Title|ClassKind|ChapterNo|isLeaf|CodingNote|Version:2099",
            'http://id.who.int/icd/entity/1|u|||"Zorb diseases"|chapter|01|False|',
            'http://id.who.int/icd/entity/2|u||BlockL1-1Z0|"- Zorboses"|block|01|False|A note',
            '"that runs on',
            'http://id.who.int/icd/entity/3|u|1Z00||"- - ""Blue"" zorb"|category|01|False|',
            '|u|1Z00.Z||"- - - Blue zorb, unspecified"|category|01|True|',
            'http://id.who.int/icd/entity/5|u|||"Signs"|chapter|21|False|',
            'http://id.who.int/icd/entity/6|u|MZ00||"- Zorbing"|category|21|True|',
        ),
        "readme.txt": ["never read"],
    },
}


def write(folder, kind, cut=""):
    """Writes a release, without the last line of the file that `cut` names."""
    for name, lines in RELEASES[kind].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = "".join(f"{line}\r\n" for line in (lines[:-1] if cut and cut in name else lines))
        (folder / name).write_bytes(text.encode("cp1252" if kind == "meddra" else "utf-8"))
    return folder


def load(kind, path):
    return {term.code: term for term in read_vocabulary(kind, path, [kind])}


def test_rxnorm_gives_a_brand_only_to_the_concept_with_exactly_its_ingredients(tmp_path):
    terms = load("rxnorm", write(tmp_path, "rxnorm"))
    assert set(terms) == {f"RXCUI:{number}" for number in (1, 2, 3, 4, 7, 10)}
    assert terms["RXCUI:1"].synonyms == (Name("Zorba", "brand"),)
    assert terms["RXCUI:2"].synonyms == ()
    assert terms["RXCUI:4"].synonyms == (Name("Zorba Plus", "brand"),)
    assert terms["RXCUI:7"] == Term("RXCUI:7", "drug", "Zorba Night", cross_references=("RXCUI:1", "RXCUI:99"))
    assert terms["RXCUI:3"].parents == ("RXCUI:1",)
    assert terms["RXCUI:10"].replaced_by == "RXCUI:1"


def test_rxnorm_maps_exactly_only_one_to_one(tmp_path):
    terms = load("rxnorm", write(tmp_path, "rxnorm"))
    assert terms["RXCUI:1"].same_as == ("MESH:C000001", "UNII:AAAAAAAAAI")
    assert (terms["RXCUI:2"].same_as, terms["RXCUI:2"].cross_references) == ((), ("UNII:U1", "UNII:U2"))


def test_umls(tmp_path):
    terms = load("umls", write(tmp_path, "umls"))
    assert set(terms) == {"UMLS:C0000001", "UMLS:C0000002", "UMLS:C0000008"}
    assert terms["UMLS:C0000001"] == Term("UMLS:C0000001", "condition", "Zorbosis", same_as=("MESH:D000001",))
    assert terms["UMLS:C0000002"] == Term(
        "UMLS:C0000002",
        "condition",
        "Acute zorbosis",
        (Name("Zorbosis, Acute"), Name("AZ", "abbreviation")),
        ("UMLS:C0000001",),
        ("HP:0000002", "SNOMEDCT:102"),
        ("MESH:D000001",),
    )
    assert terms["UMLS:C0000008"].replaced_by == "UMLS:C0000001"


def test_snomed(tmp_path):
    assert list(load("snomed", write(tmp_path, "snomed")).values()) == [
        Term("SNOMEDCT:101", "condition", "Zorbosis", (Name('"Blue" zorb'),)),
        Term("SNOMEDCT:103", "condition", "Zorbosis NOS", retired=True, replaced_by="SNOMEDCT:101"),
        Term("SNOMEDCT:104", "condition", "Zorb or quell", retired=True),
        Term("SNOMEDCT:102", "condition", "Zorbosis (acute)", parents=("SNOMEDCT:101",)),
    ]


def test_meddra(tmp_path):
    terms = load("meddra", write(tmp_path, "meddra"))
    assert terms["MEDDRA:4"] == Term(
        "MEDDRA:4", "adverse_event", "Zorbaemia", (Name("Zorbémia"),), ("MEDDRA:3",), cross_references=("MEDDRA:5",)
    )
    assert [terms[f"MEDDRA:{code}"].parents for code in (3, 2, 1)] == [("MEDDRA:2",), ("MEDDRA:1",), ()]
    assert (terms["MEDDRA:6"].retired, terms["MEDDRA:6"].replaced_by) == (True, "MEDDRA:4")


def test_loinc(tmp_path):
    assert list(load("loinc", write(tmp_path, "loinc")).values()) == [
        Term("LOINC:1-8", "lab", "Zorbin in Serum, fasting", (Name("Zorb Ser"), Name("Zorbin", "related"))),
        Term("LOINC:2-6", "lab", "Deprecated Zorbin", retired=True, replaced_by="LOINC:1-8"),
        Term("LOINC:3-4", "other", "Zorb note"),
    ]


def test_gudid(tmp_path):
    assert list(load("gudid", write(tmp_path, "gudid")).values()) == [
        Term("GMDN:11111", "device", "Zorb stent"),
        Term("GMDN:22222", "device", "Zorb lamp", retired=True),
        Term("FDA_PRODUCT:ZZZ", "device", "Stent, zorb"),
    ]


def test_icd11_tabulation(tmp_path):
    terms = load("icd11", write(tmp_path, "icd11"))
    assert [(term.code, term.family, term.label, term.parents) for term in terms.values()] == [
        ("ICD11:chapter-01", "condition", "Zorb diseases", ()),
        ("ICD11:BlockL1-1Z0", "condition", "Zorboses", ("ICD11:chapter-01",)),
        ("ICD11:1Z00", "condition", '"Blue" zorb', ("ICD11:BlockL1-1Z0",)),
        ("ICD11:1Z00.Z", "condition", "Blue zorb, unspecified", ("ICD11:1Z00",)),
        ("ICD11:chapter-21", "phenotype", "Signs", ()),
        ("ICD11:MZ00", "phenotype", "Zorbing", ("ICD11:chapter-21",)),
    ]
    assert (terms["ICD11:1Z00"].same_as, terms["ICD11:1Z00.Z"].same_as) == (("ICD11.FOUNDATION:3",), ())


@pytest.mark.parametrize("kind", RELEASES)
def test_a_release_reads_the_same_as_folder_zip_or_main_file(tmp_path, kind):
    folder = write(tmp_path / "release", kind)
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        for name in RELEASES[kind]:
            archive.write(folder / name, name)
    terms = load(kind, folder)
    assert load(kind, tmp_path / "release.zip") == terms
    if kind == "gudid":  # each of its files stands alone
        terms.pop("FDA_PRODUCT:ZZZ")
    assert load(kind, folder / next(iter(RELEASES[kind]))) == terms


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("rxnorm", "RXNREL"),
        ("umls", "MRCONSO"),
        ("umls", "MRSTY"),
        ("snomed", "Concept_Snapshot"),
        ("snomed", "Description"),
        ("snomed", "Relationship"),
        ("meddra", "llt"),
        ("meddra", "/pt"),
        ("meddra", "hlt_pt"),
        ("icd11", "Tabulation"),
    ],
)
def test_a_file_cut_at_the_end_of_a_line_is_refused(tmp_path, kind, file):
    with pytest.raises(BadInputError, match="cut short"):
        load(kind, write(tmp_path, kind, cut=file))


@pytest.mark.parametrize("kind", RELEASES)
def test_a_file_cut_within_a_line_is_refused(tmp_path, kind):
    file = write(tmp_path, kind) / next(iter(RELEASES[kind]))
    file.write_bytes(file.read_bytes()[: -len(next(iter(RELEASES[kind].values()))[-1]) // 2 - 2])
    with pytest.raises(BadInputError, match=file.name):
        load(kind, tmp_path)


@pytest.mark.parametrize(("kind", "given"), [(a, b) for a in RELEASES for b in RELEASES if a != b])
def test_another_release_is_refused(tmp_path, kind, given):
    folder = write(tmp_path, given)
    for path in (folder, folder / next(iter(RELEASES[given]))):
        with pytest.raises(BadInputError, match="wrong kind of file"):
            load(kind, path)


def test_a_stray_file_does_not_load_the_release_beside_it(tmp_path):
    stray = write(tmp_path, "rxnorm") / "rrf/RXNCONSO_old.RRF"
    stray.touch()
    with pytest.raises(BadInputError, match=r"RXNCONSO_old\.RRF: wrong kind of file"):
        load("rxnorm", stray)
