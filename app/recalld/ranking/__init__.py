"""Pure: features, the ranker, weights and decay, the verdict."""
