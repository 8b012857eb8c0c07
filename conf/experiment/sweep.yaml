# @package _global_
title: Sweep
description: Methods compared on the same generated data sets.
methods: [coco, coco_plus, all_pairs]
