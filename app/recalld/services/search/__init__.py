"""Queries and context."""
