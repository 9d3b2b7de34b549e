"""An answer that stands for rows of a fact view, with what must be known before its number is repeated."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from extraction.registry.probability import filed_as_p_value
from retrieval.answers.reply import Answer, Estimate, Outcome
from retrieval.rows import Row

_BOOKKEEPING = frozenset({"locator", "version_id", "activity_id", "quote"})


def stated(answer: Answer, view: str, rows: Sequence[Row]) -> Answer:
    row = rows[0]
    answer = replace(
        answer,
        view=view,
        facts=[{name: held for name, held in each.items() if name not in _BOOKKEEPING} for each in rows],
        nct_id=row["study_id"],
        population=row.get("population"),
        subgroup=row.get("subgroup"),
        outcome=Outcome(row["outcome"], row["outcome_type"], row["time_frame"], row.get("analysis_label"))
        if "outcome" in row
        else None,
        notes=[*answer.notes, *_notes(view, row)],
    )
    if view != "effects":
        return answer
    numbers = (row[name] for name in ("value", "ci_low", "ci_high", "ci_level", "p_operator", "p_value"))
    return replace(
        answer,
        effect=Estimate(row["measure"], *numbers),
        intervention=row["intervention"],
        comparator=row["comparator"],
        hypothesis=row["hypothesis"],
    )


def _notes(view: str, row: Row) -> Iterator[str]:
    if row["review"] in ("accepted", "corrected"):
        yield f"A reviewer has {row['review']} this reading of the source."
    if row.get("subgroup"):
        yield f"A subgroup, not the whole trial: {row['subgroup']}."
    if row.get("hypothesis") in ("non_inferiority", "equivalence"):
        yield "Tested against a margin: the p-value is no evidence of benefit."
        yield from (f"The margin: {margin}" for margin in [row["margin_text"]] if margin)
    if row.get("p_text") and filed_as_p_value(row["method"], row["p_comment"], row["ci_kind"]):
        yield "A Bayesian analysis: what is registered as its p-value may be a probability of benefit."
    if row.get("measure") == "WIN_RATIO":
        yield "A win ratio, whatever the source calls it: higher is better for the intervention."
    if row.get("event_basis") == "recurrent":
        yield "Repeated events in one person are all counted."
    if view == "arm_results":
        yield "Values by arm, without a comparison."
    if view == "adverse_events" and row["serious"] is not None and not row["is_aggregate"]:
        yield "Serious events only." if row["serious"] else "Events other than serious ones."
    if view == "criteria":
        yield f"An {row['kind']} criterion."
    if view == "recommendations":
        said = (row["body"], row["year"], row["grade"] and f"graded {row['grade']}")
        yield from filter(None, [", ".join(str(part) for part in said if part)])
