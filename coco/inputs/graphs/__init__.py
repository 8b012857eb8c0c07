"""Reading a causal graph, and fitting it to the columns of a table."""
