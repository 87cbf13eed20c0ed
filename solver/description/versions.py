"""What stands for a version of a built-in game in the fingerprints of the store.

The first release had no versions, and used hashes of its source text. Those are version 1.
"""

_FIRST_RULES = {
    "halloween": "507fe695f41ce9ca",
    "microbin": "a7760a05150dbe63",
    "pig": "9332fddfd1a43f28",
    "saebel": "39a81deb9eaca534",
    "skulduggery": "6c9aca99299fd06e",
}
_FIRST_FITS = {
    "halloween": "3847ef603d45accd",
    "microbin": "8fffa263dd5e1575",
    "saebel": "bdf1f9e3698058d5",
    "skulduggery": "34c65f4ce934c4c8",
}


def rules_key(game: str, version: int) -> str:
    return _FIRST_RULES[game] if version == 1 and game in _FIRST_RULES else f"{game} {version}"


def fit_key(game: str, version: int) -> str:
    """The version is that of the network."""
    return _FIRST_FITS[game] if version == 1 and game in _FIRST_FITS else f"network {version}"
