"""Chats as other programs export them. Each reader gives `ExportedChat`s, of which `common.py` makes events."""
