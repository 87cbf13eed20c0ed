"""Making the graph from a game's rules, and finding their faults."""
