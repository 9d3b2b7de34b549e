title: FDA's NDC directory
base_url: https://www.accessdata.fda.gov/cder
rate: {requests: 1}
holds: terms
release: "ndctext.zip"
