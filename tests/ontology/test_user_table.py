import re
import zipfile

import pytest

from ontology.vocabularies import table
from schemas.concepts import Name, Term
from schemas.errors import BadInputError

HEADER = "code,family,label,synonyms,parents\n"
TERMS = [
    Term("acme:Z-1", "drug_class", "Zorbin blockers"),
    Term("LOCAL:42", "drug", "zorbinib, oral", (Name("Zörba"), Name("ZB 101")), ("acme:Z-1", "MESH:D000001")),
]
ROWS = [
    ["code", "family", "label", "synonyms", "parents"],
    ["acme:Z-1", "drug_class", "Zorbin blockers", "", ""],
    [42, "drug", "zorbinib, oral", "Zörba|ZB 101", "acme:Z-1|MESH:D000001"],
]


def read(tmp_path, text):
    path = tmp_path / "lexicon.csv"
    path.write_bytes(text.encode())
    return list(table.read(path))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + 'acme:Z-1,drug_class,Zorbin blockers\n42,drug,"zorbinib, oral",Zörba|ZB 101,acme:Z-1|MESH:D000001',
        "".join("\t".join(map(str, row)) + "\n" for row in ROWS),
        '\ufeffsep=;\r\n"Our terms, draft;;\r\n;;;\r\n Label ;CODE;Note;Family;Parents;Synonyms;;\r\n'
        "Zorbin blockers;acme:Z-1;new;Drug class;;;;\r\n;;;;;;;\r\n"
        '"zorbinib, oral"; 42 ;;DRUG;acme:Z-1 | MESH:D000001;"Zo\u0308rba |\nZB 101|";;\r\n',
        HEADER + 'acme:Z-1,drug-class,Zorbin blockers,,\n42,drug,"zorbinib, oral",Zörba,acme:Z-1\n'
        f'{HEADER}42,drug,"zorbinib, oral",ZB 101,MESH:D000001\n',
    ],
    ids=["typed", "tabs", "saved in Europe", "pasted together"],
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, text):
    assert read(tmp_path, text) == TERMS


def test_a_workbook_keeps_numeric_codes_whole(tmp_path):
    def cell(value):
        return f"<c><v>{value}</v></c>" if isinstance(value, int) else f'<c t="inlineStr"><is><t>{value}</t></is></c>'

    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in [["Our terms"], *ROWS])
    relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r1" Type="{relationships}/{{}}" Target="{{}}"/></Relationships>'
    with zipfile.ZipFile(tmp_path / "lexicon.xlsx", "w") as workbook:
        workbook.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        workbook.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/a.xml"))
        workbook.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{relationships}"><sheets><sheet name="A" r:id="r1"/></sheets></workbook>',
        )
        workbook.writestr("xl/worksheets/a.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")
    assert list(table.read(tmp_path / "lexicon.xlsx")) == TERMS


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,pill,x", "line 2: family 'pill' is unknown. Use one of condition,"),
        ("\n1,drug", "line 3: the row '1 drug' has no label"),
        ("1,drug,x\n1,drug,y", "line 3: code '1' is already the drug 'x' on line 2"),
        ("1,drug,x, oral,y,A:1", "line 2: 'A:1' is under no column"),
        ('1,drug,"x\n2,drug,y', "line 2: a quoted cell does not end"),
        ("1.23E+11,drug,x", "line 2: code '1.23E+11' looks like a spreadsheet's"),
        ("1,drug,#REF!", "line 2: '#REF!' is a spreadsheet's error"),
        ("1,drug,x\0", "line 2: 'x\\x00' holds a control character"),
        ('1,drug,x,"y\nz"', "line 2: the line break in 'y\\nz'"),
        ("1,drug,x,,7", "line 2: parent '7' is not a code of this table"),
        ("1,drug,x,,A:1; A:2", "line 2: parent 'A:1; A:2' is not one code"),
        ("1,drug,x,,2\n2,drug,y,,1", "line 2: 'LOCAL:1' is its own ancestor"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_line_and_value(tmp_path, rows, message):
    with pytest.raises(BadInputError, match=re.escape(f"lexicon.csv, {message}")):
        read(tmp_path, HEADER + rows)


@pytest.mark.parametrize(
    ("header", "message"),
    [("code,family,name", "no header row has the column label"), ("code,family,label,Code", "two columns are named")],
)
def test_a_bad_header_is_named(tmp_path, header, message):
    with pytest.raises(BadInputError, match=message):
        read(tmp_path, f"{header}\n1,drug,x\n")
