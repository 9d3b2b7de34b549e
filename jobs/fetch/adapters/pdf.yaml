title: PDFs, by address or path; they are stored and not read
rate: {requests: 1}  # for each host
recheck_days: 90
