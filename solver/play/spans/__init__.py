"""How a stretch of play from one position can end, and what was counted on the way."""
