"""All the questions again, for Seven Skulls."""
