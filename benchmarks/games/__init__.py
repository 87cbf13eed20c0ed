"""Games that only the benchmark solves."""
