"""Pure: terms, dates, statements, secrets."""
