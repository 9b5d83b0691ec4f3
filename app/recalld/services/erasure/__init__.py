"""Erasure, and the backups that must not undo it."""
