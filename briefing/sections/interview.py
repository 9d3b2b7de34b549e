"""The interview kit."""

from briefing.layout import Block, Bullets, Cite, Section, Text, aside, note, strong
from briefing.questions.asking import FEWEST, Question


def lay_out(questions: list[Question]) -> Section:
    items: list[Text] = [
        [strong(each.question), aside(each.reason), *(aside("▸ ", Cite(row["label"], row)) for row in each.citations)]
        for each in questions
    ]
    blocks: list[Block] = [Bullets(items, numbered=True)] if items else []
    if len(items) < FEWEST:
        blocks.append(
            note(f"The corpus holds too little on this topic to ground {'more' if items else 'any'} questions.")
        )
    return Section("interview", "Interview kit", blocks)
