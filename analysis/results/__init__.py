"""The records that questions and measures return."""
