"""Reads what a query asks for."""
