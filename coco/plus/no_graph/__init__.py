"""CoCo+ where the graph is unknown, or known only in part."""
