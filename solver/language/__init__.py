"""What a designer writes, a class of rules and a guide, and how the rules are compiled."""
