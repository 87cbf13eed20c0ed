"""Draws and writes what the analysis found: terminal, tables and pictures. Computes nothing."""
