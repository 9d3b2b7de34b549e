"""What the DAGs are made of. They run `med` in pods, and import nothing else of medkg."""
