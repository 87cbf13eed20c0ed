"""Questions about a game with hidden dice."""
