"""Playing one real game: its moments, its record, and its review."""
