"""What both kinds of graph offer: a game's decisions, and the chain that strategies make."""
