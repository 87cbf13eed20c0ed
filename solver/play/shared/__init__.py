"""Passes over a game whose tables share the graphs of a turn: values backward, and play forward."""
