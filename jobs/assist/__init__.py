"""What a language model adds to the grammars' facts. Its rows go into the same tables, under this stage's attempt.

It runs in one process, which mostly waits for the server and holds the run's budget of tokens.
"""

from collections import Counter
from functools import partial

from msgspec import structs

from jobs.progress import progress
from jobs.stage import Batch, Pulse, Stage
from jobs.tasks import Task, find_work
from jobs.workers import run_batch
from lakehouse.batches import Shard
from lakehouse.ledger import Outcome
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.assisted import ASSIST_STAGE
from schemas.home import Home

_OFF = "no model"
_WITH_TRACES = f"""
    SELECT version_id FROM winning_attempts SEMI JOIN current_versions USING (version_id)
    WHERE stage = '{ASSIST_STAGE}' AND (row_count > 0 OR status <> 'done')
"""


def assist(home: Home, shard: Shard) -> Counter[str]:
    """With the tier off, it takes back what the tier added, so that the views follow from the settings alone."""
    settings = home.settings.language_model
    tasks = _tasks(home, Views(Lakehouse(home.lakehouse_uri)), shard)
    if not settings.is_on:
        withdrawn = sum(run_batch(home, _STAGE, task, Pulse()).total() for task in tasks)
        return Counter({"records cleared of the model's rows": withdrawn})
    from inference.language_model.inquiries import Inquirer
    from jobs.assist.batches import assist_batch

    inquirer = Inquirer(settings, settings.token_budget // shard.total)
    stage = _STAGE._replace(process=partial(assist_batch, inquirer))
    counts: Counter[str] = Counter()
    with progress(stage.name, total := sum(len(task.work.versions) for task in tasks)) as bar:
        for task in tasks:
            if inquirer.lacked or inquirer.down:
                break
            counts += (done := run_batch(home, stage, task, Pulse()))
            bar.update(done.total())
    cause = "as the server is down" if inquirer.down else "by language_model.token_budget"
    counts[f"left pending {cause}"] = total - counts.total()
    return counts + inquirer.counts


def pending_assists(home: Home, views: Views) -> dict[str, int]:
    """For a status, which leaves out a tier that is off and has nothing to take back."""
    count = sum(len(task.work.versions) for task in _tasks(home, views, Shard()))
    return {ASSIST_STAGE: count} if count or home.settings.language_model.is_on else {}


def _tasks(home: Home, views: Views, shard: Shard) -> list[Task]:
    if home.settings.language_model.is_on:
        return find_work(home, views, _STAGE, shard)
    if not (touched := {version_id for (version_id,) in views.query(_WITH_TRACES).fetchall()}):
        return []
    return [
        Task(structs.replace(task.activity, model=None), task.work.part(versions))
        for task in find_work(home, views, _STAGE, shard)
        if (versions := [version for version in task.work.versions if version.version_id in touched])
    ]


def _model(home: Home) -> str:
    settings = home.settings.language_model
    if not settings.is_on:
        return _OFF
    from extraction.assisted.questions import prompts_version

    return f"{settings.model} with prompts {prompts_version(settings.tasks)}"


def _nothing(batch: Batch) -> list[Outcome]:
    return batch.each(lambda version: {})


_STAGE = Stage(ASSIST_STAGE, version=1, after="extract", batch_size=1_000_000, process=_nothing, model=_model)
