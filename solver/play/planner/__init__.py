"""The one place that picks how a question is answered.

`plan` picks exact or fitted values, and whether the game can be gone through. `graphs` picks the
listed graph or shared turns, and `routes` the way to follow a span.
"""
