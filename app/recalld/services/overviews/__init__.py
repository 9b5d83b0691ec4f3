"""An owner at a glance: the profile, summaries and counts."""
