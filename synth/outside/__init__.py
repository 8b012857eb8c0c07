"""Generators that others wrote, called from their packages. They need the extra `arena`."""
