"""What a designer writes rules with, and how those rules run as plain Python."""
