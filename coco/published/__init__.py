"""CoCo as published, and its oracles. Its steps are in `coco.partitions`, `agreement` and `sets`."""
