_target_: synth.hard_interventions.HardInterventions
base:
  use: eq3
