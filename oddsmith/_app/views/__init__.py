"""What the pages show. All of it is worked out in a worker, which may be stopped at any time."""
