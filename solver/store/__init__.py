"""Keeping solutions and other results on disk."""
