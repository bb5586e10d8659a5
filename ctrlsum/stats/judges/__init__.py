"""Checking a model judge against people, and correcting its figures by theirs."""
