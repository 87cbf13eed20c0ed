"""The file format of the store: a JSON header and plain arrays in a NumPy .npz archive.

The archive's checksums reveal damage, and nothing in it is a pickle.
"""

import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from oddsmith.solver.runtime.files import replacing

FORMAT = "oddsmith-solution"
VERSION = 1

Header = dict[str, Any]


class Unusable(Exception):
    """Why a file cannot be used, in words that follow 'it is'."""


def write(path: Path, header: Header, arrays: Mapping[str, Any], compress: bool = False) -> None:
    """Write a stored file, which appears only once it is complete."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **header})
    members = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    # NumPy's own savez_compressed has no choice of level, and its level is several times slower.
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read(
    path: Path, wanted: Callable[[str], bool] = lambda name: True
) -> tuple[Header, dict[str, Any]]:
    """Read a stored file.

    Raise FileNotFoundError if there is none, and Unusable for any other trouble.
    """
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise Unusable("not a solution")
            if header["version"] != VERSION:
                raise Unusable("from another version of Oddsmith")
            names = [name for name in archive.files if name != "header" and wanted(name)]
            return header, {name: archive[name] for name in names}
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except Unusable:
        raise
    # Damage can surface from zipfile, zlib, NumPy's header parser or json, as almost any error.
    except Exception as error:
        raise Unusable("damaged") from error


def has(path: Path, array: str) -> bool:
    """Say whether there is a stored file with an array of some name."""
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{array}.npy" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
