"""From a game to its model, and from the model to values and a policy: exact or fitted."""
