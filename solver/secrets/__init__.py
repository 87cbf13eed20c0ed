"""Games with hidden dice: counterfactual regret minimisation, checked by best responses."""
