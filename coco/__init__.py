"""Find hidden confounders in data from several contexts."""
