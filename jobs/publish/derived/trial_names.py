from jobs.publish.derived import DerivedTable
from retrieval.answers.trials import TrialNames, trial_names

TABLES = [DerivedTable("trial_names", 2, TrialNames, ("names",), trial_names)]
