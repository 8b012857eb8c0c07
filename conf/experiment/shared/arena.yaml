# @package _global_
# What the arena and its tuning share. Rivals get clustered and serial rows as their authors' packages would.
generator: {use: arena}
metrics: [mcc, f1, average_precision]
method:
  residual_correlation: {allows_dependent_rows: true}
  mint: {allows_dependent_rows: true}
  hgic: {allows_dependent_rows: true}
  rcd: {allows_dependent_rows: true}
  rlcd: {allows_dependent_rows: true}
  camuv: {allows_dependent_rows: true}
  parce_lingam: {allows_dependent_rows: true}
