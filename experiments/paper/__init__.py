"""The illustrations of the CoCo paper, and the command that writes results into the manual."""
