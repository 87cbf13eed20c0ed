"""A class of rules as a game: its compiled model, its positions, and what its guide leaves out."""
