"""What a game is written with: settings, state fields, moves, notation and chart layouts."""
