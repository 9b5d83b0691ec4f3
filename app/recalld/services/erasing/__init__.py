"""Erasure, from the reply down to the bytes on disk."""
