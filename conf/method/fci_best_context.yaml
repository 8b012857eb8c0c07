_target_: baselines.fci.FciBestContext
label: FCI, best context
colour: "#999933"
