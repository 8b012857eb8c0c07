"""The reproduction of the CNF paper (Reddy and Balasubramanian, NeurIPS 2024)."""
