"""One module for each sub-command of `coco`, with `main(argv) -> int`."""
