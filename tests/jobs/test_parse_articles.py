import pytest

from schemas.errors import BadInputError
from tests.records import article, citation, citations, parsed, texts

CITE = '<xref ref-type="bibr">{}</xref>'
LINES = [
    ("Deaths fell (<i>P</i>=0.03).", "Deaths fell (P=0.03)."),
    ("100 × 10<sup>9</sup>/L", "100 × 10⁹/L"),
    ("10<sup>−3</sup> M", "10⁻³ M"),
    ("10<sup>0.5</sup>", "10^0.5"),
    ("10⁹/L, 1½ and e\u0301", "10⁹/L, 1½ and é"),
    ("HR 0.74<xref>12</xref>", "HR 0.74 [12]"),
    ("HR 0.74<sup>12,13</sup>", "HR 0.74^12,13"),
    (f"HR 0.74{CITE.format(12)},{CITE.format(14)}–{CITE.format(16)}.", "HR 0.74 [12,14–16]."),
    (f"HR 0.74<sup>{CITE.format(12)}</sup>", "HR 0.74 [12]"),
    (f"HR 0.74{CITE.format('<sup>12</sup>')}", "HR 0.74 [12]"),
    (f"in 2010,{CITE.format(13)} 4 died", "in 2010, [13] 4 died"),
    (f"known [{CITE.format(1)},{CITE.format(2)}]", "known [1,2]"),
    (f"(Trial Group, {CITE.format(2010)})", "(Trial Group, 2010)"),
    ('12<xref ref-type="table-fn">1</xref> and 5<xref ref-type="fn">a</xref>7', "12¹ and 5^a 7"),
    ('see Table <xref ref-type="table">2</xref>', "see Table 2"),
    ("HbA<sub>1c</sub>, log<sub>10</sub>5, 5<sub>2</sub>, 1<sup>st</sup>", "HbA1c, log10 5, 5₂, 1st"),
    (f"10<sup>9{CITE.format(4)}</sup>/L", "10⁹ [4]/L"),
    ("<u>&gt;</u>50, 11 <underline>+</underline> 4, <u>Dose</u>", "≥50, 11 ± 4, Dose"),
    ("5<inline-graphic/>2 mg", "5[image]2 mg"),
    ("12<break/>−4", "12; −4"),
    ("0.69<break/>0.90", "0.69; 0.90"),
    (
        '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:msup><m:mn>10</m:mn><m:mn>6</m:mn></m:msup></m:math>',
        "10⁶",
    ),
    (
        '2<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:mfrac><m:mn>1</m:mn><m:mn>2</m:mn></m:mfrac></m:math>',
        "2 (1/2)",
    ),
]
TABLE = "<table-wrap><label>Table {}</label><table><tr><td>Nausea</td><td>{}</td></tr></table></table-wrap>"


@pytest.mark.parametrize(("markup", "text"), LINES)
def test_marks_never_fuse_with_numbers(markup, text):
    assert texts(parsed("jats", article(f"<p>{markup}</p>")), "paragraph") == [text]
    assert texts(parsed("pubmed", citations(citation(abstract=markup))), "paragraph") == [text]


def test_tables_leave_the_prose_that_holds_them():
    body = f"<p>Events were rare {TABLE.format(1, 12)} in both arms.</p>"
    built = parsed("jats", article(body, after=f"<floats-group>{TABLE.format(2, 4)}</floats-group>"))
    assert texts(built, "paragraph") == ["Events were rare in both arms."]
    assert texts(built, "table") == ["Nausea | 12", "Nausea | 4"]
    assert len({cell.table_id for cell in built.cells}) == 2


def test_a_table_that_is_an_image_gives_a_caption_and_a_flag():
    built = parsed("jats", article("<table-wrap><caption><p>Outcomes</p></caption><graphic/></table-wrap>"))
    assert (built.blocks[-1].text, built.blocks[-1].flags) == ("Outcomes", ["image_only_table"])
    assert (built.cells, built.document.flags) == ([], ["image_only_table"])


def test_merged_cells_keep_every_value_in_its_column():
    table = """<table-wrap><table><thead>
        <tr><th rowspan="3">Event</th><th colspan="2">Drug</th></tr><tr><th colspan="2"><hr/></th></tr>
        <tr><th>n</th><th>%</th></tr></thead>
        <tbody><tr><td rowspan="9">Rash</td><td>3</td><td>1.5</td></tr><tr><td>4</td><td>2.0</td></tr></tbody></table>
        <table-wrap-foot><fn><label>a</label><p>Any grade.</p></fn></table-wrap-foot></table-wrap>"""
    built = parsed("jats", article(table))
    assert texts(built, "table") == ["Event | Drug | \n | n | %\nRash | 3 | 1.5\n | 4 | 2.0"]
    cells = {
        cell.text: (cell.row_index, cell.column_index, cell.row_span, cell.column_span, cell.is_header)
        for cell in built.cells
    }
    assert cells["Event"] == (0, 0, 2, 1, True)
    assert cells["Drug"] == (0, 1, 1, 2, True)
    assert cells["Rash"] == (2, 0, 2, 1, False)
    assert cells["2.0"] == (3, 2, 1, 1, False)
    assert texts(built, "footnote") == ["a Any grade."]


def test_an_absurd_span_is_refused():
    with pytest.raises(BadInputError, match="too large"):
        parsed("jats", article('<table-wrap><table><tr><td colspan="999999999">x</td></tr></table></table-wrap>'))


def test_sections_lists_and_the_way_back():
    body = """<sec><title>Methods</title><sec><title>Entry</title><p>Needed:<list><list-item><label>a.</label><p>Age</p>
        <list><list-item><p>over 18</p></list-item></list></list-item></list>And consent.</p></sec></sec>"""
    blocks = parsed("jats", article(body)).blocks[3:]
    assert [(block.text, block.depth) for block in blocks] == [
        ("Needed:", 0),
        ("a. Age", 1),
        ("over 18", 2),
        ("And consent.", 0),
    ]
    assert {block.path for block in blocks} == {"Methods > Entry"}
    assert blocks[0].locator == "/article/body/sec/sec/p"


@pytest.mark.parametrize(
    ("permissions", "licence"),
    [
        ('<license xlink:href="http://creativecommons.org/licenses/by-nc-nd/4.0/"/>', "CC BY-NC-ND 4.0"),
        (
            "<license><p>Under https://creativecommons.org/licenses/by/4.0, and the data under "
            '<uri xlink:href="http://creativecommons.org/publicdomain/zero/1.0/"/></p></license>',
            "CC BY 4.0",
        ),
        ("<copyright-statement>All rights reserved</copyright-statement>", "All rights reserved"),
        ("", None),
    ],
)
def test_licences(permissions, licence):
    assert parsed("jats", article(meta=f"<permissions>{permissions}</permissions>")).document.licence == licence


def test_only_an_articles_own_retraction_counts():
    link = '<related-article related-article-type="retraction-forward"/>'
    assert parsed("jats", article(meta=link)).document.retracted
    assert not parsed("jats", article(after=f"<back><ref-list><ref>{link}</ref></ref-list></back>")).document.retracted


def test_named_characters_are_read_without_the_dtd(tmp_path):
    dtd = tmp_path / "local.dtd"
    dtd.write_text('<!ENTITY ndash "FROM THE DTD"> not even a valid DTD')
    built = parsed("jats", article("<p>0.69&ndash;0.90</p>", prologue=f'<!DOCTYPE article SYSTEM "{dtd.as_uri()}">'))
    assert texts(built, "paragraph") == ["0.69–0.90"]


def test_an_external_entity_is_refused_unread(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private words")
    prologue = f'<!DOCTYPE article [<!ENTITY outside SYSTEM "{private.as_uri()}">]>'
    with pytest.raises(BadInputError, match="unresolved entity: &outside;"):
        parsed("jats", article("<p>&outside;</p>", prologue=prologue))


def test_a_medline_date_gives_its_year():
    assert parsed("pubmed", citations(citation(date="<MedlineDate>2004 Sep-Oct</MedlineDate>"))).document.year == 2004


def test_a_book_is_kept():
    book = """<PubmedBookArticle><BookDocument><PMID>7</PMID><Book><BookTitle>Handbook</BookTitle>
        <PubDate><Year>1993</Year></PubDate></Book><Abstract><AbstractText Label="SUMMARY">Words.</AbstractText></Abstract>
        </BookDocument></PubmedBookArticle>"""
    built = parsed("pubmed", citations(book))
    assert (built.document.source_id, built.document.title, built.document.year) == ("7", "Handbook", 1993)
    assert built.blocks[-1].path == "Abstract > SUMMARY"


def test_a_references_ids_are_not_the_papers():
    ids = '<ArticleIdList><ArticleId IdType="doi">{}</ArticleId></ArticleIdList>'
    data = f"<ReferenceList><Reference>{ids.format('10.1/cited')}</Reference></ReferenceList>"
    assert parsed("pubmed", citations(citation(data=data))).document.doi is None
    assert parsed("pubmed", citations(citation(data=ids.format("10.1/Own") + data))).document.doi == "10.1/own"
