import pytest

from schemas.errors import BadInputError
from tests.records import parsed, texts


def test_plain_text_has_paragraphs_and_lists():
    built = parsed("text", "One line\r\nwrapped.\r\n\r\n* first\r\n  * inner\r\n2. second\r\n\r\n- 5 is negative\x1b")
    assert [(block.block_type, block.depth, block.text, block.locator) for block in built.blocks] == [
        ("paragraph", 0, "One line\nwrapped.", "line 1"),
        ("list_item", 1, "first", "line 4"),
        ("list_item", 2, "inner", "line 5"),
        ("list_item", 1, "2. second", "line 6"),
        ("paragraph", 0, "- 5 is negative", "line 8"),
    ]


def test_markdown_has_headings_tables_and_no_markup():
    source = "# Notes\n\n## Dose\n\n**Take** 2*3*4 of 10<sup>9</sup>/L if a<b and c>d.\n\n| A | B |\n|---|---|\n| 1 | 2 |\n\n## End\n\n- x"
    built = parsed("markdown", source)
    assert built.document.title == "Notes"
    assert texts(built, "paragraph") == ["Take 2*3*4 of 10⁹/L if a<b and c>d."]
    assert texts(built, "table") == ["A | B\n1 | 2"]
    assert (built.blocks[-1].path, built.blocks[-1].block_type) == ("Notes > End", "list_item")


@pytest.mark.parametrize("key", ["_id", "id"])
def test_a_json_line_is_its_title_and_text(key):
    document = parsed("json_text", {key: 0, "title": "T", "text": "Body."}).document
    assert (document.source, document.source_id, document.text) == ("text", "0", "T\n\nBody.")


@pytest.mark.parametrize(("record", "cause"), [({"text": "x"}, "needs `_id`"), ({"_id": "a", "text": 3}, r"\$.text")])
def test_a_bad_json_line_names_its_fault(record, cause):
    with pytest.raises(BadInputError, match=cause):
        parsed("json_text", record)
