_target_: synth.families.Family
