"""Microbin, by Michael and Lisa Eskue."""
