"""Tells a change from an addition."""
