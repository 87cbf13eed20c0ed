"""Strong play where a game is too large to solve: values fitted by self-play. Names no game."""
