_target_: coco.published.method.CoCoOracleDag
label: CoCo-G*
colour: "#56B4E9"
