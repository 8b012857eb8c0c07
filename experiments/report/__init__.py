"""Figures, tables and report.html, built from stored results alone.

`results` reads a store, and a `Section` holds one experiment's part of it. The experiment's report function,
or else `standard`, adds figures and tables to that section, and `build` writes them all.
"""
