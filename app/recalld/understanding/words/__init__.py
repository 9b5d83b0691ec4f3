"""Word classes for questions, which no network reads, and for the names in events and passages."""
