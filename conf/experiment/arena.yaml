# @package _global_
defaults: [shared/arena, _self_]
title: The arena
description: >-
  Outside generators, our own, traps, look-alikes and real tables, each with a clean case. Methods are ranked
  within a track, which says what they are told.
repetitions: 20
time_limit: 300
tuning: {repetitions: 0} # arena_tuning does that, away from the held-out tasks
report: experiments.studies.arena.report.leaderboard
method:
  # What arena_tuning chose. For HGIC and CAM-UV it chose the package's defaults.
  residual_correlation: {alpha: 1.0e-6}
  mint: {degree: 2}
  rcd: {cor_alpha: 1.0e-4}
  rlcd: {alpha: 1.0e-4}
  parce_lingam: {alpha: 0.001}
  # MINT's default is entered too, because the search is too small to rule it out.
  mint_linear: {use: mint, allows_dependent_rows: true, label: "MINT, linear", colour: "#66A61E"}
  residual_oracle:
    use: baselines.rivals.residuals.ResidualOracle
    allows_dependent_rows: true
    label: Residuals
    colour: "#000000"
  coco_order:
    use: baselines.rivals.OnCompleteDag
    method: {use: coco.published.method.CoCo}
    label: CoCo, complete DAG
    colour: "#0072B2"
  coco_roles: {use: coco_order, given: roles, label: "CoCo, complete DAG"}
panels:
  dag:
    set: {method.knowledge: dag}
    grid: {task: graph_tasks, confounded: [true, false]}
    methods: [coco_plus, coco, residual_correlation, residual_oracle, random]
  order:
    set: {method.knowledge: order}
    grid: {task: small_tasks, confounded: [true, false]}
    methods: [coco_plus, coco_order, random]
  roles:
    set: {method.knowledge: roles}
    grid: {task: question_tasks, confounded: [true, false]}
    methods: [coco_plus, coco_roles, random]
  none:
    set: {method.knowledge: none}
    grid: {task: small_tasks, confounded: [true, false]}
    methods: [coco_plus, rcd, rlcd, fci_pooled, jci_fci, random]
  # Slow rivals get the first repetitions only.
  mint:
    set: {method.knowledge: roles}
    grid: {task: question_tasks, confounded: [true, false]}
    methods: [mint, mint_linear]
    repetitions: 10
  hgic:
    set: {method.knowledge: roles}
    grid: {task: question_tasks, confounded: [true, false]}
    methods: [hgic]
    repetitions: 4
  lingam:
    set: {method.knowledge: none}
    grid: {task: small_tasks, confounded: [true, false]}
    methods: [camuv, parce_lingam]
    repetitions: 3
quick: {repetitions: 1, points: 2}
