_target_: baselines.fci.JciFci
label: JCI-FCI
colour: "#009E73"
