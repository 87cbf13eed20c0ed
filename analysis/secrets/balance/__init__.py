"""The balance of a game with secrets."""
