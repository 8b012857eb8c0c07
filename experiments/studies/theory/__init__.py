"""The theorems of the two papers, checked on random models."""
