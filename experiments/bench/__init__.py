"""The speed, memory and calibration tables of `make bench`."""
