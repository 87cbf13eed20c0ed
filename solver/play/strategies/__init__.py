"""The players: named strategies, a user's functions, and the choices that they make."""
