"""Lowering a class of rules to blocks of simple operations that end at its rolls and choices."""
