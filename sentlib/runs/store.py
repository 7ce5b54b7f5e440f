"""A folder of records: ``runs/KEY.npz`` for each run, and ``splits/HASH.npz`` for the rows that runs share."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentlib import files
from sentlib.errors import DamagedRecordError
from sentlib.runs.record import FORMAT, Facts, Record

Arrays = dict[str, NDArray[Any]]


class Store:
    """Read and write records. Each appears whole or not at all, and needs no pickle."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: str) -> Path:
        """Where a key's record is, or would be."""
        return self.folder / "runs" / f"{key}.npz"

    def __contains__(self, key: str) -> bool:
        return self.path(key).exists()

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.stem for path in self.folder.glob("runs/*.npz")))

    def save(self, record: Record) -> None:
        """Write the split first, so that no record is ever without it."""
        split = _hash(record.split)
        _write(self.folder / "splits" / f"{split}.npz", record.split)
        facts = {**record.facts.model_dump(mode="json"), "split": split}
        _write(self.path(record.facts.key), record.arrays, json.dumps(facts, indent=1))

    def load(self, key: str) -> Record:
        """Read a record, checking its checksums, its key and its split."""
        path = self.path(key)
        try:
            arrays = _read(path.read_bytes())
            with zipfile.ZipFile(path) as archive:
                stored = json.loads(archive.read("record.json"))
            if stored["format"] > FORMAT:
                raise DamagedRecordError(f"{path} has format {stored['format']}. Upgrade sentlib to read it.")
            facts = Facts.model_validate(stored)
            if not key == facts.key == facts.spec.key:
                raise ValueError("its spec does not match its name")
            path = self.folder / "splits" / f"{stored['split']}.npz"
            split, found = _read_split(path.read_bytes())
            if found != stored["split"]:
                raise ValueError("its content does not match its name")
        except DamagedRecordError:
            raise
        except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise DamagedRecordError(
                f"{path} is damaged ({str(error).splitlines()[0] if str(error) else 'it ends early'}). "
                f"Restore it from git, or delete {self.path(key).name} to train the run again."
            ) from None
        return Record(facts, arrays, {name: array.copy() for name, array in split.items()})


def _hash(arrays: Arrays) -> str:
    return hashlib.sha256(b"\0".join(name.encode() + arrays[name].tobytes() for name in sorted(arrays))).hexdigest()[
        :16
    ]


def _read(content: bytes) -> Arrays:
    with np.load(io.BytesIO(content)) as archive:
        return {name: archive[name] for name in archive if name != "record.json"}


@lru_cache(maxsize=32)
def _read_split(content: bytes) -> tuple[Arrays, str]:
    """A split, which many records share, and its hash."""
    split = _read(content)
    return split, _hash(split)


def _write(path: Path, arrays: Arrays, facts: str | None = None) -> None:
    """Members carry no date, so equal content gives equal bytes."""
    with files.whole(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        if facts:
            with archive.open("record.json", "w") as member:
                member.write(facts.encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
