"""Hashes of the code and files behind a run, which decide whether a stored result may be reused."""
