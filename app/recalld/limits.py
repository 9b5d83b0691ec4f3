"""The stated limits, set above what people really send."""

BODY_BYTES = 16 * 2**20
TEXT_CHARACTERS = 200_000
NAME_CHARACTERS = 256
BATCH = 2000
LIST_ITEMS = 100
"""Keywords, links, spaces and namespaces in one request."""
METADATA_BYTES = 64 * 2**10
MERGED_FIELDS_BYTES = 2 * 2**20
"""The keywords and metadata that repeats of one memory may add up to."""
FILTER_TESTS = 200
"""Comparisons in one filter. A list under `$in` counts as one."""
DEPTH = 32
"""Levels of nesting in any field."""
PAGE = 500
RESULTS = 200
SEARCH_CHARACTERS = 1000
