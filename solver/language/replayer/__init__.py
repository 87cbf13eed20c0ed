"""Running any class of rules as plain Python, a move at a time, where it cannot be compiled.

A turn is played again from its start to reach a pause. Pauses with the same table, place and live
variables are one state. `building` is the way in.
"""
