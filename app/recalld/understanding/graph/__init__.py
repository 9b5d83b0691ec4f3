"""Reads names and relations."""
