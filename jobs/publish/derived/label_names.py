from jobs.publish.derived import DerivedTable
from retrieval.answers.names import LabelNames, label_names

TABLES = [DerivedTable("label_names", 3, LabelNames, ("names",), label_names)]
