"""Asks a solution questions. Returns DataFrames and small records."""
