"""A game's states and moves as flat arrays, and the order in which to visit them."""
