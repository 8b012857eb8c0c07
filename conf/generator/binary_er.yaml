_target_: synth.binary_er.BinaryErdosRenyi
