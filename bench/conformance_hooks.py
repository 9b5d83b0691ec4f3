"""Loaded by Schemathesis, which knows no JSON Lines. One JSON value is a file of one line."""

import schemathesis

schemathesis.serializer.alias("application/x-ndjson", "application/json")
