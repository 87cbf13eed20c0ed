"""What charts, cards and the explorer show, as plain data."""
