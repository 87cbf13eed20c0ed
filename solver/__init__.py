"""The rules of the games, the engine that solves them, and the store of solutions."""
