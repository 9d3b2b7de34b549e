"""Each arm's results, from the tables and prose of papers and labels."""
