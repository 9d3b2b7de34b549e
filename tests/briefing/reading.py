"""A dossier's files, read back."""

import json

import lxml.html


class Written:
    def __init__(self, med, folder, topic, *options):
        result = med("brief", topic, "--out", folder, *options)
        assert result.code == 0, result.err
        self.folder = folder
        self.json = json.loads((folder / "dossier.json").read_text())
        self.page = lxml.html.fromstring((folder / "dossier.html").read_text())
        self.markdown = (folder / "dossier.md").read_text()

    def words(self, part):
        return " ".join(self.page.get_element_by_id(part).text_content().split())

    def relations(self):
        return {each["source_id"]: each["relation"] for each in self.json["coverage"]["sources"]}


def statements(value):
    if isinstance(value, dict) and "quote" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from statements(inner)
