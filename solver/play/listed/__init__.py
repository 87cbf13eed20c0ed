"""Passes over a graph that lists every state."""
