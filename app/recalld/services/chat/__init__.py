"""Events, and the memories that are captured from them."""
