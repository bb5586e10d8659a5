"""Automatic measures of a summary."""
