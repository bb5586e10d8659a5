"""Controlled summarization as a plain library: text, topics, checks, systems and statistics."""
