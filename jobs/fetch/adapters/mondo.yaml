title: The Mondo disease ontology
base_url: https://purl.obolibrary.org/obo
rate: {requests: 1}
holds: terms
release: "mondo.obo"
