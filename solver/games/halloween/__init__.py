"""Halloween Dice, by Steve Jackson."""
