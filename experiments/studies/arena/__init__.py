"""The arena: outside generators, real tables and rival methods, with one leaderboard."""
