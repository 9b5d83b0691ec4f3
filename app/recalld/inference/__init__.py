"""Embedding back ends, the reranker, the fitted files with their manifests, and the LLM client."""
