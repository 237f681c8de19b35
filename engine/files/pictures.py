"""A picture, or a zip of them with a folder for each class, as a table with a row for each."""

import io
import re
import warnings
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import pandas as pd
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.core.errors import UnreadableFile
from engine.core.pixels import CLASS, LONGEST_SIDE, NAME, encoded
from engine.core.schema import Kind
from engine.core.table import PIXELS, Table
from engine.core.wording import counted, listing
from engine.files.formats.source import locked, refusing_damage
from engine.files.limits import check_unpacked

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif")
SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*|....ftyp(hei|mif1|avif)", re.DOTALL
)
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")
MOST_PIXELS, MOST_PICTURES, MOST_PICTURE_BYTES = 70_000_000, 2_000, 100_000_000
CLUTTER = re.compile(r"(^|/)(\.[^/]|__MACOSX/|Thumbs\.db$|desktop\.ini$)|/$", re.IGNORECASE)
OF_A_DOCUMENT = {"[Content_Types].xml", "mimetype"}


def is_picture_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def read_pictures(path: Path, name: str) -> tuple[Table, tuple[str, ...]] | None:
    """The table and notes on it; None if the file is not one of pictures."""
    with path.open("rb") as file:
        start = file.read(16)
        if SIGNATURE.match(start):
            return _table([(name, None, *upright(file, name))]), ()
    if not start.startswith(b"PK\x03\x04"):
        return None
    with refusing_damage(name), zipfile.ZipFile(path) as archive:
        members = [
            each for each in archive.infolist() if not CLUTTER.search(_path(each).removeprefix("./").replace("../", ""))
        ]
        pictures = sorted((each for each in members if is_picture_name(each.filename)), key=_path)
        if 2 * len(pictures) <= len(members) or OF_A_DOCUMENT & set(archive.namelist()):
            return None
        _check_archive(name, archive.infolist(), pictures)
        return _from_archive(archive, name, pictures, len(members) - len(pictures))


def upright(file: IO[bytes], name: str) -> tuple[bytes, int, int]:
    """The picture as it is stored, on white and with none of its metadata, and its own width and height."""
    _learn_heif()
    too_large = UnreadableFile(f"{name} has over {MOST_PIXELS // 10**6} million pixels. Send a smaller copy.")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(file, formats=FORMATS)
        size = sorted(image.size)
        # A JPEG can be unpacked at a fraction of its size, so even the largest photo is cheap.
        image.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        if image.width * image.height > MOST_PIXELS:
            raise too_large
        image = ImageOps.exif_transpose(image)
        if image.mode in ("I", "F", "I;16", "I;16B"):
            deep = np.asarray(image, np.float32)
            image = Image.fromarray((deep * (255 / (deep.max() or 1))).astype(np.uint8))
        image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (UnidentifiedImageError, OSError, SyntaxError, ValueError, EOFError) as error:
        raise UnreadableFile(f"{name} is damaged or incomplete. Save it again, and send that.") from error
    width, height = size if image.width <= image.height else size[::-1]
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    (flat := Image.new("RGB", image.size, "white")).paste(image, mask=image)
    return encoded(flat), width, height


@cache
def _learn_heif() -> None:
    from pi_heif import register_heif_opener

    register_heif_opener()


def _path(member: zipfile.ZipInfo) -> str:
    return member.filename.replace("\\", "/")


def _check_archive(name: str, members: list[zipfile.ZipInfo], pictures: list[zipfile.ZipInfo]) -> None:
    """Nothing is unpacked to disk, but such a path is no accident."""
    if any(re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", _path(each)) for each in members):
        raise UnreadableFile(f"{name} has a path that leads out of it, so I won't open it. Zip the folder afresh.")
    if len(pictures) > MOST_PICTURES:
        raise UnreadableFile(f"{name} has more than {MOST_PICTURES:,} pictures, which is my limit. Send fewer.")
    if any(each.flag_bits & 1 for each in pictures):
        raise locked(name)
    if any(each.file_size > MOST_PICTURE_BYTES for each in pictures):
        raise UnreadableFile(f"{name} has a picture of over {MOST_PICTURE_BYTES // 10**6} MB. Send smaller copies.")
    check_unpacked(name, sum(each.file_size for each in pictures))


def _from_archive(
    archive: zipfile.ZipFile, name: str, pictures: list[zipfile.ZipInfo], others: int
) -> tuple[Table, tuple[str, ...]]:
    def read(member: zipfile.ZipInfo) -> tuple[bytes, int, int] | UnreadableFile:
        try:
            with archive.open(member) as stream:
                return upright(io.BytesIO(stream.read(member.file_size)), _path(member))
        except UnreadableFile as error:
            return error

    _learn_heif()
    with ThreadPoolExecutor(2) as pool:
        found = list(zip((PurePosixPath(_path(each)) for each in pictures), pool.map(read, pictures), strict=True))
    good = [(path, read) for path, read in found if isinstance(read, tuple)]
    if not good:
        raise UnreadableFile(f"No picture in {name} can be read. {found[0][1]}")
    folders, names = {path.parent for path, _ in good}, Counter(path.name for path, _ in good)
    # A picture beside the class folders belongs to none of them.
    classes = folders - {above for each in folders for above in each.parents}
    labelled = len({each.name for each in classes}) > 1
    rows = [
        (
            str(path) if names[path.name] > 1 else path.name,
            path.parent.name if labelled and path.parent in classes else None,
            *read,
        )
        for path, read in good
    ]
    bad = [path.name for path, read in found if not isinstance(read, tuple)]
    notes = [f"skipped {counted(len(bad), 'picture')} that I could not read ({listing(bad, most=3)})"] * bool(bad)
    notes += [f"skipped {counted(others, 'file')} of other kinds"] * bool(others)
    return _table(rows), tuple(notes)


def _table(rows: list[tuple[str, str | None, bytes, int, int]]) -> Table:
    frame = pd.DataFrame(rows, columns=[NAME, CLASS, PIXELS, "width", "height"])
    kinds = {NAME: Kind.IDENTIFIER, CLASS: Kind.CATEGORY, "width": Kind.NUMBER, "height": Kind.NUMBER}
    if frame[CLASS].isna().all():
        del kinds[CLASS]
    return Table(frame.astype({CLASS: "category"})[[*kinds, PIXELS]], kinds)
