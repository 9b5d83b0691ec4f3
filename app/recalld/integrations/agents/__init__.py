"""Coding agents: hooks and settings. It loads before every prompt, so it imports no server, client or schema."""
