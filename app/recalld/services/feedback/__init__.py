"""Feedback and corrections."""
