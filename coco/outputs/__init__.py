"""From a result to words, pictures and files."""
