"""Pig, the folk game. Its solution is published, so anyone can check the engine against it."""
