title: Guideline pages, by address
rate: {requests: 1}  # for each host
