# @package _global_
# The base setting of the coco_plus tables, and the method under each kind of knowledge.
repetitions: 200
generator: {use: eq3, n_variables: 10}
method:
  plus_dag: {use: coco_plus, knowledge: dag, label: "CoCo+, true DAG"}
  plus_class: {use: coco_plus, knowledge: class, label: "CoCo+, class", colour: "#E69F00"}
  plus_none: {use: coco_plus, knowledge: none, label: "CoCo+, no graph", colour: "#8C3A00"}
report: experiments.studies.plus.tables.by_case
