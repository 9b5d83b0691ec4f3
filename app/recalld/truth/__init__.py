"""Pure: repeat, replace, dispute or add; validity over time."""
