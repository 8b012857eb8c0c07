"""Numerical checks of what the papers prove or state. Each counts how often a statement holds."""
