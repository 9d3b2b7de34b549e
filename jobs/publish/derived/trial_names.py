from jobs.publish.derived import DerivedTable
from retrieval.answers.trials import TrialNames, trial_names

TABLES = [DerivedTable("trial_names", 1, TrialNames, ("names",), trial_names)]
