"""Where files are kept: a private folder, or a bucket that several machines share. A key is a relative path.

Every file is checked against its SHA-256 when it is read back. Most are named by it. A run's files are named for
people, so each has a checksum beside it.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from engine.core.errors import DiskFull, UserError

RESERVED_BYTES = 50_000_000
"""Left free for the database, so that a disk that is filling up can still be reported in the thread."""


CHECKSUM = ".sha256"


class Damaged(UserError):
    """A stored file that is not as it was written."""

    def __init__(self) -> None:
        super().__init__(
            "A file that I stored is damaged, so I won't use it. If you sent it, attach it again; if I made it, ask "
            "the question again."
        )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest_in(key: str) -> str | None:
    stem = Path(key).stem
    return stem if re.fullmatch(r"[0-9a-f]{64}", stem) else None


def key_of(conversation_id: str, *parts: str) -> str:
    return "/".join(["conversations", conversation_id, *parts])


class Folder:
    def __init__(self, home: Path) -> None:
        self._home = home
        for name in ("conversations", "scratch"):
            (home / name).mkdir(mode=0o700, exist_ok=True)

    def put(self, path: Path, key: str) -> None:
        """Takes over a finished file from `scratch`. It appears whole or not at all."""
        if _digest_in(key) is None:
            checksum = path.with_name(path.name + CHECKSUM)
            checksum.write_text(_digest(path))
            self._move_in(checksum, key + CHECKSUM)
        self._move_in(path, key)

    def _move_in(self, path: Path, key: str) -> None:
        target = self._home / key
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.chmod(0o600)
        path.replace(target)

    @contextmanager
    def local(self, key: str) -> Iterator[Path]:
        """A path to read the file from, until the block ends. Raises `Damaged` or `FileNotFoundError`."""
        with self._at_hand(key) as path:
            expected = _digest_in(key) or self._checksum(key)
            if _digest(path) != expected and expected is not None:
                raise Damaged
            yield path

    def _checksum(self, key: str) -> str | None:
        """None for a file from before 0.3.0."""
        try:
            with self._at_hand(key + CHECKSUM) as path:
                return path.read_text(errors="replace")
        except FileNotFoundError:
            return None

    @contextmanager
    def _at_hand(self, key: str) -> Iterator[Path]:
        yield self._home / key

    def under(self, prefix: str) -> list[str]:
        """The keys that start so. A checksum counts as its file, which a kill may have kept from arriving."""
        return sorted({key.removesuffix(CHECKSUM) for key in self._listed(prefix)})

    def _listed(self, prefix: str) -> list[str]:
        found = (self._home / prefix).rglob("*")
        return [path.relative_to(self._home).as_posix() for path in found if path.is_file()]

    def remove(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._unlink(key)
            if _digest_in(key) is None:
                self._unlink(key + CHECKSUM)

    def _unlink(self, key: str) -> None:
        (self._home / key).unlink(missing_ok=True)

    def read(self, key: str) -> bytes:
        with self.local(key) as path:
            return path.read_bytes()

    def write(self, content: bytes, key: str) -> None:
        with self.scratch() as folder:
            (folder / "file").write_bytes(content)
            self.put(folder / "file", key)

    def keep(self, path: Path, prefix: str, suffix: str = "") -> str:
        """Takes over the file under its content's hash, and returns the hash."""
        digest = _digest(path)
        self.put(path, f"{prefix}/{digest}{suffix}")
        return digest

    def keep_content(self, content: bytes, prefix: str) -> str:
        digest = hashlib.sha256(content).hexdigest()
        self.write(content, f"{prefix}/{digest}")
        return digest

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty private folder on this machine, until the block ends."""
        with TemporaryDirectory(prefix=f"{os.getpid()}-", dir=self._home / "scratch") as folder:
            yield Path(folder)

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._home).free

    def require_room(self) -> None:
        if self.free_bytes() < RESERVED_BYTES:
            raise DiskFull

    def clear_scratch(self) -> None:
        """Removes what killed processes have left."""
        for folder in (self._home / "scratch").glob("[0-9]*-*"):
            if not psutil.pid_exists(int(folder.name.partition("-")[0])):
                shutil.rmtree(folder, ignore_errors=True)


class Bucket(Folder):
    """No machine keeps a copy, so a file that is removed is gone everywhere."""

    def __init__(self, home: Path, url: str) -> None:
        import fsspec

        super().__init__(home)
        self._system, self._root = fsspec.url_to_fs(
            url.rstrip("/"), use_listings_cache=False, config_kwargs=_checksum_settings()
        )

    def _move_in(self, path: Path, key: str) -> None:
        try:
            self._system.put_file(str(path), f"{self._root}/{key}")
        except FileNotFoundError:
            # A new installation has no bucket yet.
            self._system.makedirs(self._root.partition("/")[0], exist_ok=True)
            self._system.put_file(str(path), f"{self._root}/{key}")
        path.unlink()

    @contextmanager
    def _at_hand(self, key: str) -> Iterator[Path]:
        with self.scratch() as folder:
            path = folder.joinpath(*Path(key).parts[-2:])
            path.parent.mkdir(exist_ok=True)
            self._system.get_file(f"{self._root}/{key}", str(path))
            yield path

    def _listed(self, prefix: str) -> list[str]:
        return [name.removeprefix(f"{self._root}/") for name in self._system.find(f"{self._root}/{prefix}")]

    def _unlink(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._system.rm_file(f"{self._root}/{key}")


def _checksum_settings() -> dict[str, str]:
    """Many stores other than Amazon's refuse the checksums that botocore adds by default, or keep them in the file."""
    if not (os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")):
        return {}
    names = ("request_checksum_calculation", "response_checksum_validation")
    return {name: os.environ.get(f"AWS_{name.upper()}") or "when_required" for name in names}
