"""A game as its players see it: positions in its notation, kinds of choice, and what happened."""
