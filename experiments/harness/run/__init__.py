"""From experiments to finished runs: the plan, the workers, and the ways to spread them."""
