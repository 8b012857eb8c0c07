"""The search for the simplest explanation of the tests that failed."""
