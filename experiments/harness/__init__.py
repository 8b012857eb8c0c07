"""Plans experiments, runs them in supervised workers and stores the results."""
