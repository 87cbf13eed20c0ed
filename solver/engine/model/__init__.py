"""A game under one choice of settings, as the engines see it. `model.py` is the way in."""
