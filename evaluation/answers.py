"""Questions about labels: is the right wording among the first three answers, and is silence kept where it is due?"""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from evaluation.figures import Figure, share
from evaluation.gold_files import gold_records
from retrieval.access import owner_access
from retrieval.answers import AnswerRequest, answer
from retrieval.opening import open_snapshot
from schemas.documents import CELL_SEPARATOR
from schemas.errors import UsageError
from schemas.home import Home


class GoldQuestion(Struct):
    question: str
    set_id: str | None
    answers: Sequence[str]

    def is_answered_by(self, source_id: str, quote: str) -> bool:
        words = " ".join(quote.replace(CELL_SEPARATOR, " ").split())
        return source_id == self.set_id and any(" ".join(wording.split()) in words for wording in self.answers)


def read_questions(path: Path) -> list[GoldQuestion]:
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    questions = [question for file in files for question in gold_records(file, GoldQuestion, "questions")]
    if not questions:
        raise UsageError(f"{path} holds no questions; name a .jsonl file or a folder of them")
    return questions


def score(path: Path, home: Home) -> list[Figure]:
    questions = read_questions(path)
    snapshot, access = open_snapshot(home), owner_access(home.settings.licences.held)
    wanted = {gold.set_id for gold in questions if gold.set_id}
    if lacking := wanted - {document["source_id"] for document in snapshot.scan("documents", source_id=wanted)}:
        raise UsageError(
            f"{len(lacking)} of the labels that {path} asks about are not in {home.location}; add them with `med run`"
        )
    hits, silent = [], []
    for gold in questions:
        found = answer(snapshot, home.settings, AnswerRequest(gold.question), access).answers
        if gold.set_id:
            hits.append([gold.is_answered_by(each.source_id, each.quote) for each in found[:3]])
        else:
            silent.append(not found)
    return [
        share("right among the first three", sum(map(any, hits)), len(hits)),
        share("right first", sum(any(found[:1]) for found in hits), len(hits)),
        share("answerable, given no answer", sum(not found for found in hits), len(hits), lower_is_better=True),
        share("unanswerable, given no answer", sum(silent), len(silent)),
    ]
