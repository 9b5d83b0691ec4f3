"""What is exact in a text: terms, sentences, token counts, dates and secrets."""
