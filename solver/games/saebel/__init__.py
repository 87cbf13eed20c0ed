"""Säbel & Schädel, published by Pegasus Spiele."""
