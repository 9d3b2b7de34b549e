"""A dossier's shape. It is written as `dossier.json`, and the pages show nothing that is not in it."""

from msgspec import Struct

from briefing.citations import Passage, Source
from briefing.questions.asking import Question
from briefing.sections.accounts import Account
from briefing.sections.changes import Changes
from briefing.sections.coverage import Coverage
from briefing.sections.cross_checks import CrossChecks
from briefing.sections.devices import Devices
from briefing.sections.dosing import Dosing
from briefing.sections.eligibility import Eligibility
from briefing.sections.evidence_map import EvidenceMap
from briefing.sections.guidelines import Stance
from briefing.sections.headlines import Headline
from briefing.sections.pending import Unknowns
from briefing.sections.pico import Pico
from briefing.sections.plots import Plot
from briefing.sections.results import TrialResults
from briefing.sections.safety import Safety
from briefing.topic import TopicPart

NOTICE = "Results are copied from the sources, with nothing pooled. This is not medical advice."


class Dossier(Struct, kw_only=True):
    topic: str
    read_as: list[TopicPart]
    published_at: str  # of the snapshot
    notice: str = NOTICE
    headlines: list[Headline]
    changes: Changes | None
    pico: Pico
    plots: list[Plot]
    trials: list[TrialResults]  # with registered results, the weightiest first
    trials_not_shown: int
    accounts: list[Account]
    cross_checks: CrossChecks
    safety: Safety
    dosing: Dosing
    eligibility: Eligibility
    guidelines: Stance
    pending: Unknowns
    devices: Devices | None
    evidence_map: EvidenceMap
    questions: list[Question]
    coverage: Coverage
    sources: dict[str, Source] = {}  # those that are cited or in, by `doc_id`
    passages: dict[str, Passage] = {}  # by `DOC_ID@START-END`
