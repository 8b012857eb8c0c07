"""The drawing of the illustrations."""
