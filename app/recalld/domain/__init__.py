"""Plain values that every layer shares, and the derivation of what holds."""
