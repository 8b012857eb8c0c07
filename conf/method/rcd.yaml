_target_: baselines.rivals.Rcd
label: RCD
colour: "#332288"
