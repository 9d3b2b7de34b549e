"""Eligibility criteria and their thresholds."""

from extraction.eligibility import meaning
from extraction.eligibility.lines import Line
from extraction.eligibility.outline import Item, items
from extraction.eligibility.thresholds import registered_age, thresholds
from extraction.patterns import folded
from extraction.reading import Reading
from schemas.eligibility import Criterion, EligibilityFlag, Threshold

_Open = tuple[Line, Criterion]


def eligibility(reading: Reading) -> tuple[list[Criterion], list[Threshold]]:
    criteria, limits = _registry_fields(reading)
    ancestors: list[_Open] = []
    section = None
    for item in items(reading):
        if (item.kind, item.heading) != section:
            section, ancestors = (item.kind, item.heading), []
        while ancestors and not _is_under(item.line, ancestors[-1][0]):
            ancestors.pop()
        criterion, found = read_criterion(reading, item, ancestors[-1] if ancestors else None)
        ancestors.append((item.line, criterion))
        criteria.append(criterion)
        limits += found
    return criteria, limits


def _is_under(line: Line, above: Line) -> bool:
    announces = above.text.endswith((":", "："))
    if line.level[1] and not above.level[1] and line.level[0] <= above.level[0]:  # a., b. typed without an indent
        return above.style == "1" or announces
    if line.level == above.level:  # bullets after "3. Any of:"
        return announces and above.style == "1" and not line.style and line.block.block_type == "list_item"
    return line.level > above.level and (announces or bool(above.level[0] or above.style))


def read_criterion(reading: Reading, item: Item, above: _Open | None) -> tuple[Criterion, list[Threshold]]:
    line, kind = item.line, item.kind or "inclusion"
    parent_line, parent = above or (None, None)
    low, end = folded(line.text), line.start + len(line.text)
    cited = reading.cite(line.block, line.start, end, "criterion", kind, line.text)
    found = list(thresholds(reading, line, low, cited["fact_id"], kind, parent_line))
    flags = [] if item.kind else [EligibilityFlag.KIND_ASSUMED]
    for threshold in found:
        threshold.flags = [*threshold.flags, *flags]
    taken = [(row.limit_text_start - line.start, row.limit_text_end - line.start) for row in found]
    windows = meaning.windows(line.text, low, taken)
    conditions = meaning.conditions(line.text, low)
    category = meaning.category(low, line.start, reading.mentions_in(line.start, end), found)
    criterion = Criterion(
        **cited,
        flags=flags,
        kind=kind,
        parent_id=parent.fact_id if parent else None,
        depth=parent.depth + 1 if parent else 1,
        heading=item.heading,
        category=category or (parent.category if parent else "other"),
        assertion=meaning.assertion(low, conditions, windows),
        conditions=conditions,
        time_windows=[window.text for window in windows],
        time_duration=windows[0].duration if windows else None,
        time_relation=windows[0].relation if windows else None,
        time_reference=windows[0].reference if windows else None,
    )
    return criterion, found


def _registry_fields(reading: Reading) -> tuple[list[Criterion], list[Threshold]]:
    """The registry's fields for sex and age, as one criterion."""
    for block in reading.blocks if reading.document.source == "ctgov" else ():
        if (
            block.block_type == "paragraph"
            and block.locator.endswith("/eligibilityModule")
            and block.text != "Sex: all."
        ):
            cited = reading.cite(block, block.start_char, block.end_char, "criterion", block.text)
            age = registered_age(reading, block, cited["fact_id"])
            criterion = Criterion(**cited, kind="inclusion", category="demographics", assertion="PRESENT")
            return [criterion], [age] if age else []
    return [], []
