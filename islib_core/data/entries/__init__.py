"""Finding wrongly typed entries in a ledger."""
