"""Turns experiments into the runs that they need, each with the key under which it is stored."""
