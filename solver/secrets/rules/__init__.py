"""What the rules of a game with secrets do, as a graph of all its states."""
