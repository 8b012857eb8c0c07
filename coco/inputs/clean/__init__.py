"""Cleaning a table: turning its cells into variables, and saying what was changed."""
