_target_: coco.published.method.CoCo
label: CoCo
colour: "#0072B2"
knowledge: class
