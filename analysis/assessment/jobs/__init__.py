"""Running work in other processes, here or on a cluster."""
