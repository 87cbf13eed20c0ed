"""Play: how a game goes from some start, with a strategy for each seat. `play.py` is the way in."""
