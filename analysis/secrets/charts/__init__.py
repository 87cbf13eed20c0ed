"""Charts, cards and rules of thumb for a game with secrets."""
