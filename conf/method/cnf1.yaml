_target_: baselines.cnf.Cnf1
label: CNF-1
colour: "#882255"
knowledge: dag
