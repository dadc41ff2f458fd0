"""Chunks of pages, and the models that embed and rerank them. No Spark."""
