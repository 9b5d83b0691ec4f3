"""Overviews of an owner: the profile, summaries and stats."""
