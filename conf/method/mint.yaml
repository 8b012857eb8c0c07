_target_: baselines.rivals.Mint
label: MINT
colour: "#117733"
