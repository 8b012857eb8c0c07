"""From cells to variables."""
