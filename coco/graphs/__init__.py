"""Markov equivalence classes, and searches over their members."""
