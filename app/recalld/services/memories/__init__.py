"""Memories: storing them, and deciding which hold."""
