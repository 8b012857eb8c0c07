"""Turn a result into words, pictures and files. Nothing here runs a statistical test."""
