"""The figures, tables and claims of the CoCo and CNF papers."""
