"""Compiling with Numba, and knowing when compiled code is out of date."""
