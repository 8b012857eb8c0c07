"""CNF: Reddy and Balasubramanian, "Detecting and Measuring Confounding Using Causal Mechanism Shifts" (2024).

The paper defines population quantities and gives no estimator and no decision rule. Whatever is marked
[ours] in this package completes or repairs it; docs/baselines.md lists those choices.
"""

from baselines.cnf.setting1 import Cnf1, Cnf1Soft
from baselines.cnf.settings23 import Cnf2, Cnf3

__all__ = ["Cnf1", "Cnf1Soft", "Cnf2", "Cnf3"]
