"""Ways to play that a person can follow, from a rule of thumb to a page of tables."""
