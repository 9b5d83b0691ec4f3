"""Fits the ranker and the situations. `bench.ranker` measures on the other half of the same sets."""
