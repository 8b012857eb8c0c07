_target_: baselines.chance.Random
label: Random
colour: "#AAAAAA"
chance: true
