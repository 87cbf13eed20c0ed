"""Measurements of the speed targets. `make bench` runs them."""
