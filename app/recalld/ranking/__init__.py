"""The ranker and its relatives. Numbers only: nothing here reads a text."""
