"""Memories, and which of them hold."""
