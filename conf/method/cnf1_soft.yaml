_target_: baselines.cnf.Cnf1Soft
label: CNF-1, soft
colour: "#882255"
knowledge: dag
