"""A game as its tables, which share the graphs of a turn."""
