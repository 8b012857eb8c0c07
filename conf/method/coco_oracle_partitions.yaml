_target_: coco.published.method.CoCoOraclePartitions
label: CoCo-Π*
colour: "#AA4499"
