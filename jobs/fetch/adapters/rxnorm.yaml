title: RxNorm's prescribable content
base_url: https://download.nlm.nih.gov/rxnorm
rate: {requests: 1}
holds: terms
release: "RxNorm_full_prescribe_current.zip"
