"""A game in the forms that other tools take."""
