_target_: baselines.cnf.Cnf3
label: CNF-3
colour: "#000000"
knowledge: dag
