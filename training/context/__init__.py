"""Fits what chooses the lines of a context."""
