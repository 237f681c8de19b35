"""Files made to fit Discord's limit: a large one is zipped, and a table that is still too large goes in parts."""

import csv
import math
import zipfile
from itertools import islice
from pathlib import Path

from engine.core.report import SavedFile

MOST_PARTS = 20


def fitted(file: SavedFile, limit: int, folder: Path) -> list[SavedFile]:
    """The file, or what stands for it, written to the folder. None if it cannot be made to fit."""
    if file.path.stat().st_size <= limit:
        return [file]
    packed = _zipped(file.path, folder)
    if packed.stat().st_size <= limit:
        return [SavedFile(path=packed, title=file.title)]
    # Some parts pack less well than the whole.
    count = math.ceil(1.2 * packed.stat().st_size / limit)
    while file.path.suffix == ".csv" and count <= MOST_PARTS:
        parts = [_zipped(each, folder) for each in _parts(file.path, count, folder)]
        if all(each.stat().st_size <= limit for each in parts):
            return [SavedFile(path=each, title=file.title) for each in parts]
        count *= 2
    return []


def _zipped(path: Path, folder: Path) -> Path:
    with zipfile.ZipFile(target := folder / f"{path.name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
    return target


def _parts(path: Path, count: int, folder: Path) -> list[Path]:
    """Each opens by itself, with the header."""
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", newline="") as source:
        each = math.ceil((sum(1 for _ in csv.reader(source)) - 1) / count)
        source.seek(0)
        header, parts = next(rows := csv.reader(source)), []
        for number in range(1, count + 1):
            parts.append(folder / f"{path.stem}-part-{number}-of-{count}.csv")
            with parts[-1].open("w", encoding="utf-8-sig", newline="") as out:
                writer = csv.writer(out)
                writer.writerow(header)
                writer.writerows(islice(rows, each))
    return parts
