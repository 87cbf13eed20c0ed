"""What stands for the network of a built-in game in the fingerprints of the store.

The first release had no versions, and used hashes of its source text. Those are version 1.
"""

_FIRST_FITS = {
    "halloween": "3847ef603d45accd",
    "microbin": "8fffa263dd5e1575",
    "saebel": "bdf1f9e3698058d5",
    "skulduggery": "34c65f4ce934c4c8",
}


def fit_key(game: str, rules: int, network: int) -> str:
    """By the versions of both."""
    is_first = (rules, network) == (1, 1) and game in _FIRST_FITS
    return _FIRST_FITS[game] if is_first else f"rules {rules}, network {network}"
