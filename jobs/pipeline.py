"""A whole run: take in files, then every stage that has pending work."""

import time
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct, field

from inference.model_files import ModelUnavailableError
from jobs.assist import assist
from jobs.chunk import CHUNK
from jobs.embed import EMBED
from jobs.extract import EXTRACT
from jobs.guard import guard_models
from jobs.ingest import Intake, ingest
from jobs.ingest.tally import InputTally, tally_inputs
from jobs.letters.rereading import note_rereading
from jobs.link import LINK
from jobs.parse import PARSE
from jobs.publish import publish
from jobs.review.stage import apply_decisions
from jobs.runner import Runner
from lakehouse.batches import Shard
from lakehouse.maintenance import is_due, maintain
from lakehouse.store import Lakehouse
from schemas.assisted import ASSIST_STAGE
from schemas.errors import MedkgError, UsageError
from schemas.home import Home
from schemas.stages import STAGE_NAMES

DOCUMENT_STAGES = {stage.name: stage for stage in (PARSE, CHUNK, LINK, EXTRACT, EMBED)}


class StageReport(Struct):
    stage: str
    counts: dict[str, int]  # empty when there was nothing to do
    seconds: float


class RunReport(Struct):
    inputs: InputTally | None = None
    stages: list[StageReport] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def succeeded(self) -> bool:
        dead_letters = any("dead letters" in stage.counts for stage in self.stages)
        return not (self.errors or dead_letters or (self.inputs and self.inputs.rejected))


def run(home: Home, paths: Sequence[Path], skip: Collection[str] = ()) -> RunReport:
    if missing := [str(path) for path in paths if not path.exists()]:
        raise UsageError(f"there is no file or folder {', '.join(missing)}")
    guard_gpu(home, skip)
    with Runner(home) as runner:
        intake = None
        if paths:
            runner.start_early()
            intake = ingest(home, paths)
            note_rereading(Lakehouse(home.lakehouse_uri), paths, intake)
        return _run_stages(home, runner, intake, skip)


def guard_gpu(home: Home, skip: Collection[str] = ()) -> None:
    """To be called before a run writes anything, so that a refused one leaves the ledger as it was."""
    guard_models(home.settings, [name for name in DOCUMENT_STAGES if name not in skip])


def run_stages(home: Home, intake: Intake | None, skip: Collection[str] = ()) -> RunReport:
    with Runner(home) as runner:
        return _run_stages(home, runner, intake, skip)


def _run_stages(home: Home, runner: Runner, intake: Intake | None, skip: Collection[str]) -> RunReport:
    report = RunReport()
    for name in STAGE_NAMES:
        # A run that found no work writes nothing at all.
        idle = name == "maintain" and not (
            any(stage.counts for stage in report.stages)
            or is_due(Lakehouse(home.lakehouse_uri), home.settings.maintenance)
        )
        if name in skip or idle or (name == "graph" and not home.settings.graph.uri):
            continue
        try:
            report.stages.append(_run_stage(home, runner, name, Shard(), in_run=True))
        except ModelUnavailableError as error:
            report.errors.append(_without_encoder(error))
    if intake:
        report.inputs = tally_inputs(Lakehouse(home.lakehouse_uri), intake)
    return report


def run_stage(home: Home, name: str, shard: Shard, rebuild: bool = False) -> StageReport:
    if name not in (*DOCUMENT_STAGES, ASSIST_STAGE) and shard.total > 1:
        raise UsageError(f"{name} works on the whole lakehouse and takes no --shard")
    if rebuild and name != "publish":
        raise UsageError(f"only publish takes --rebuild, not {name}")
    guard_models(home.settings, [name])
    with Runner(home) as runner:
        try:
            return _run_stage(home, runner, name, shard, rebuild)
        except ModelUnavailableError as error:
            raise MedkgError(_without_encoder(error)) from error


def _run_stage(
    home: Home, runner: Runner, name: str, shard: Shard, rebuild: bool = False, in_run: bool = False
) -> StageReport:
    started = time.perf_counter()
    if name in DOCUMENT_STAGES:
        counts: dict[str, int] = runner.run(DOCUMENT_STAGES[name], shard)
    elif name == ASSIST_STAGE:
        counts = assist(home, shard)
    elif name == "review":
        counts = apply_decisions(home)
    elif name == "publish":
        runner.release_workers()  # and their memory
        manifest = publish(home, rebuild)
        counts = {"chunks": manifest.chunks, "vectors": manifest.vectors} if manifest else {}
    elif name == "graph":
        from jobs.graph import load_graph

        counts = load_graph(home)
    else:
        counts = maintain(Lakehouse(home.lakehouse_uri), home.settings.maintenance, in_passing=in_run)
    return StageReport(name, {what: count for what, count in counts.items() if count}, time.perf_counter() - started)


def _without_encoder(error: ModelUnavailableError) -> str:
    return f"{error}. Check the network or set encoder.model to a folder; `med run --skip embed` works without it"
