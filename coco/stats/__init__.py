"""Statistical tools that several methods share."""
