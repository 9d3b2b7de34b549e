"""Which trials, papers and labels belong to a topic, and why."""
