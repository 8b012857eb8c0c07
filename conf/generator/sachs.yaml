_target_: experiments.harness.sachs.Sachs
