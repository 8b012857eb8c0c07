_target_: synth.small_graphs.SmallGraph
