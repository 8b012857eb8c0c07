_target_: baselines.rivals.ResidualCorrelation
label: Residual correlation
colour: "#44AA99"
