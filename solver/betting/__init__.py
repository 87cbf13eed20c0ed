"""The engine for games with hidden dice: regret minimisation, checked by exact best responses."""
