"""What a game tells besides its rules, for charts, positions, measures and reports."""
