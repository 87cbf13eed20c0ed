"""All the questions again, for a game with secrets."""
