"""mem0's hosted API, as a translation onto the services."""
