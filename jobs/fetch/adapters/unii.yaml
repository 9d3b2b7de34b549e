title: FDA's substance names
base_url: https://precision.fda.gov/uniisearch/archive/latest
rate: {requests: 1}
holds: terms
release: "UNIIs.zip"
