"""The OpenAI-compatible chat proxy."""
