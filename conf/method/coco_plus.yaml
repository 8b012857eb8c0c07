_target_: coco.plus.CoCoPlus
label: CoCo+
colour: "#D55E00"
knowledge: class
