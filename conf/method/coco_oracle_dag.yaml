_target_: coco.method.CoCoOracleDag
label: CoCo-G*
colour: "#56B4E9"
