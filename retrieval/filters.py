"""Filters, and the tags by which the index knows the chunks that pass them."""

import re

from retrieval.rows import Row


def chunk_tags(document: Row, chunk: Row) -> list[str]:
    terms = "open" if chunk["end_char"] <= document["open_end"] else document["text_terms"]
    return [
        f"source:{document['source']}",
        f"terms:{terms}",
        *(f"study:{study_id}" for study_id in chunk["study_ids"] or ()),
        *(f"phase:{phase}" for phase in chunk["phases"] or ()),
        *(f"grade:{grade}" for grade in set(map(lowest_grade, chunk["grades"] or ()))),
    ]


def lowest_grade(grade: str | None) -> int:
    """3 for "Grades 3-4", and 0 where no number is given, as in "All grades"."""
    return int(min(re.findall(r"\b[1-5]\b", grade or ""), default=0))
