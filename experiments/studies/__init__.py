"""The experiments that the project reports on: their figures, tables and claims."""
