_target_: coco.method.CoCoOracleCount
label: CoCo-n*
colour: "#44AA99"
knowledge: class
