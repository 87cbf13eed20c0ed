"""The live pages of `oddsmith serve`: a small server, and the processes that work for it."""
