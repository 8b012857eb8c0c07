"""Report hooks of the papers' experiments. They read stored results and run no method."""
