"""A turn with secrets as a tree of public states, and the walks over it."""
