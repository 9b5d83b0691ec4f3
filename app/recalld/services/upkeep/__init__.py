"""Work that keeps a store in order: expiry, decay, consolidation, checks and reindexing."""
