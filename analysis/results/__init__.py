"""The records that questions return, and keeping them in the store."""
