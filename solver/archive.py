"""The file format of the store: a JSON header and plain arrays in a NumPy .npz archive.

The archive's checksums reveal damage, and nothing in it is a pickle.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from solver.files import replacing

FORMAT = "oddsmith-solution"
VERSION = 1

Header = dict[str, Any]


class Unusable(Exception):
    """Why a file cannot be used, in words that follow 'it is'."""


def write(path: Path, header: Header, arrays: Mapping[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **header})
    with replacing(path) as file:
        np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read(path: Path, *, header_only: bool = False) -> tuple[Header, dict[str, Any]]:
    """Raises FileNotFoundError if there is no file, and Unusable for any other trouble."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise Unusable("not a solution")
            if header["version"] != VERSION:
                raise Unusable("from another version of Oddsmith")
            names = [] if header_only else [name for name in archive.files if name != "header"]
            return header, {name: archive[name] for name in names}
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except Unusable:
        raise
    # Damage can surface from zipfile, zlib, NumPy's header parser or json, as almost any error.
    except Exception as error:
        raise Unusable("damaged") from error
