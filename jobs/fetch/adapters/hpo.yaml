title: The Human Phenotype Ontology
base_url: https://purl.obolibrary.org/obo
rate: {requests: 1}
holds: terms
release: "hp.obo"
