"""The fits behind the rules in `recalld.understanding`."""
