title: PubMed's baseline and update files
base_url: https://ftp.ncbi.nlm.nih.gov/pubmed
rate: {requests: 3, connections: 2}

# services/pubmed_files.py reads the folder's index, and checks each file against its MD5.
listing:
  path: /
  query: {folder: "{query}"}
single:
  path: /{id}

id: "@"
id_pattern: (baseline|updatefiles)/pubmed\d+n\d+\.xml\.gz
check: {query: updatefiles, id: updatefiles/pubmed26n1335.xml.gz}
