"""Figures, tables and the page, built from stored results alone."""
