"""Seeded games, for what is too large to go through and as a cross-check."""
