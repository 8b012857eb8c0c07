"""Worker processes: the tasks that they compute, and their supervision under time and memory limits."""
