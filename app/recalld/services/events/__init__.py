"""Events: storing messages, and capturing facts from them."""
