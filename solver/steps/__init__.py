"""Games that are written as a step over numbered fields, which Numba compiles."""
