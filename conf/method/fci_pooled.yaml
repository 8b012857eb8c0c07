_target_: baselines.fci.FciPooled
label: FCI, pooled
colour: "#E69F00"
