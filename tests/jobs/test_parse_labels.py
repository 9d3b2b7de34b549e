import pytest

from tests.records import label, parsed, texts

TABLE = (
    "<table><caption>Reactions (%)</caption><thead><tr><th/><th>Drug (N=200)</th><th>Placebo (N=100)</th></tr></thead>"
    '<tbody><tr><td>Nausea<footnote ID="f">Mild.</footnote></td><td>12<footnoteRef IDREF="f"/></td><td>4</td></tr></tbody></table>'
)
TABLE_TEXT = " | Drug (N=200) | Placebo (N=100)\nNausea* | 12* | 4"


def test_list_items_are_blocks_of_their_loinc_section():
    built = parsed("spl", label("<list><item>Adults: 10 mg</item><item>Children: 5 mg</item></list>"))
    items = [(block.text, block.path, block.section_code) for block in built.blocks if block.block_type == "list_item"]
    assert items == [("Adults: 10 mg", "DOSAGE", "34068-7"), ("Children: 5 mg", "DOSAGE", "34068-7")]


def test_a_footnote_leaves_its_cell():
    built = parsed("spl", label(TABLE))
    assert texts(built, "table") == [TABLE_TEXT]
    assert texts(built, "footnote") == ["* Mild."]


@pytest.mark.parametrize("kind", ["Product", "Medicine"])
def test_the_products_own_name_and_package(kind):
    product = f"""<manufactured{kind}><asEntityWithOwner><organization><name>Maker Inc</name></organization></asEntityWithOwner>
        <name>Fictiva<suffix>XR</suffix></name>
        <ingredient classCode="ACTIM"><quantity><numerator value="5" unit="mg"/><denominator value="1" unit="mL"/></quantity>
          <ingredientSubstance><code code="U1"/><name>EXAMPLAMIDE SODIUM</name>
          <activeMoiety><activeMoiety><name>EXAMPLAMIDE</name></activeMoiety></activeMoiety></ingredientSubstance></ingredient>
        <asContent><quantity><numerator value="30" unit="mL"/></quantity>
          <containerPackaged{kind}><code code="0-1-2"/><formCode displayName="VIAL"/></containerPackaged{kind}></asContent>
        </manufactured{kind}>"""
    built = parsed("spl", label(product=product))
    assert built.document.title == "Fictiva XR"
    assert texts(built, "paragraph") == [
        "Fictiva XR. Active ingredients: EXAMPLAMIDE SODIUM 5 mg per 1 mL (as EXAMPLAMIDE). "
        "Packages: 30 mL in VIAL (NDC 0-1-2)."
    ]


@pytest.mark.parametrize("flattened", ["Nausea Mild. 12 4", "NauseaMild.124"])
def test_openfda_tables_take_the_place_of_their_flattened_words(flattened):
    text = f"6 ADVERSE REACTIONS See below. 6.1 Trials Reactions (%) Drug (N=200) Placebo (N=100) {flattened} None was fatal."
    built = parsed("openfda", {"set_id": "s", "adverse_reactions": [text], "adverse_reactions_table": [TABLE]})
    assert [block.text for block in built.blocks] == [
        "6 ADVERSE REACTIONS See below.",
        "6.1 Trials",
        "Reactions (%)",
        TABLE_TEXT,
        "* Mild.",
        "None was fatal.",
    ]
    table = built.blocks[3]
    assert (table.path, table.section_code, table.locator) == (
        "Adverse reactions > 6.1",
        "34084-4",
        "/adverse_reactions_table/0",
    )


def test_openfda_subsections_stand_once():
    pregnancy = "8.1 Pregnancy There are no data on use in pregnant women."
    record = {
        "set_id": "s",
        "pregnancy": [pregnancy],
        "use_in_specific_populations": [f"8 USE IN POPULATIONS {pregnancy}"],
    }
    blocks = parsed("openfda", record).blocks
    assert [(block.text, block.section_code) for block in blocks] == [
        ("8 USE IN POPULATIONS", "43684-0"),
        (pregnancy, "42228-7"),
    ]


@pytest.mark.parametrize(
    ("flat", "text"),
    [
        ("below 50 x 10 9 /L", "below 50 x 10⁹/L"),
        ("below 50 x 109/L", "below 50 x 10⁹/L"),
        ("75 mg/m 2 weekly", "75 mg/m² weekly"),
        ("Box of 10 x 10 5 mg tablets", "Box of 10 x 10 5 mg tablets"),
        ("dose 10 9 days later", "dose 10 9 days later"),
    ],
)
def test_openfda_superscripts_are_restored(flat, text):
    assert texts(parsed("openfda", {"set_id": "s", "warnings": [flat]}), "paragraph") == [text]
