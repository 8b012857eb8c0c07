_target_: baselines.rivals.Hgic
label: HGIC
colour: "#882255"
