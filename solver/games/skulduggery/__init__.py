"""Mint Tin Mini Skulduggery, published by subQuark, with solo rules by Nick Shaw."""
