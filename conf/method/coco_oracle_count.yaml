_target_: coco.published.method.CoCoOracleCount
label: CoCo-n*
colour: "#44AA99"
knowledge: class
