# One SLURM job for each point of a sweep. See docs/cluster.md.
defaults:
  - submitit_slurm

timeout_min: 240
cpus_per_task: 4
mem_gb: 16 # memory_limit for each of the workers
array_parallelism: 64
name: coco
