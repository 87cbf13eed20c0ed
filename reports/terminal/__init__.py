"""Results and progress at the terminal."""
