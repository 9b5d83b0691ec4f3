"""The parts of `bench.fit_ranker`."""
