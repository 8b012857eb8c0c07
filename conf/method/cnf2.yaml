_target_: baselines.cnf.Cnf2
label: CNF-2
colour: "#CC79A7"
