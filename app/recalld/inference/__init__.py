"""Embedding back ends, the reranker and the LLM client."""
