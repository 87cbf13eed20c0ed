"""Finding an equilibrium of a whole game with secrets, and measuring its error."""
