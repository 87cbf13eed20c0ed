"""Games with secrets: from their rules to an equilibrium, which best responses check."""
