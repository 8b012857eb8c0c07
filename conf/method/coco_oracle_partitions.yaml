_target_: coco.method.CoCoOraclePartitions
label: CoCo-Π*
colour: "#332288"
