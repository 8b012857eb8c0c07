_target_: baselines.rivals.ParceLingam
label: ParceLiNGAM
colour: "#999933"
