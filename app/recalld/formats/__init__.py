"""Reads the files that people bring: documents, and the exports of other services."""
