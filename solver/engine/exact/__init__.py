"""Solving a graph by value iteration, with proven bounds."""
