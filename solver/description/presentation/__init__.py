"""What a game tells the charts, measures and reports."""
