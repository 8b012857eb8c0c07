_target_: baselines.rivals.CamUv
label: CAM-UV
colour: "#56B4E9"
