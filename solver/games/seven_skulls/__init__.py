"""Seven Skulls, a betting game for two with seven twelve-sided dice."""
