_target_: coco.method.CoCo
label: CoCo
colour: "#0072B2"
knowledge: class
