"""Each claim of the papers beside what was measured, with a verdict that follows from the numbers."""
