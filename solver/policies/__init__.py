"""Given policies: their values, best responses to them, and where their play goes."""
