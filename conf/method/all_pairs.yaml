_target_: baselines.chance.AllPairs
label: All pairs
colour: "#777777"
chance: true
