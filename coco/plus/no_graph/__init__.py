"""The parts of CoCo+ that serve only where the graph is unknown, or known in part."""
