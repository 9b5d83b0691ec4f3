"""MCP, the chat proxy and framework adapters."""
