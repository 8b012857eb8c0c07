_target_: experiments.harness.real.Table
