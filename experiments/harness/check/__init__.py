"""What `coco check` tests: the promises of methods and generators that experiments rely on."""
