"""Long-term memory for chatbots."""

__version__ = "0.1.0"
