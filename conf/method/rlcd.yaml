_target_: baselines.rivals.Rlcd
label: RLCD
colour: "#AA4499"
