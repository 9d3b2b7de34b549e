"""Delta tables, the ledger, the views and maintenance: the only truth."""
