"""Generators of multi-context data with a known truth."""
