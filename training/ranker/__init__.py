"""Fits the ranker. `bench.ranker` measures on the other half of the same sets."""
