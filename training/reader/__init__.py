"""Trains the reader from the marked lives, and writes the files that ship in the package."""
