_target_: synth.eq3.Eq3
