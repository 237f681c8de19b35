import pytest

from engine.files.options import ReadOptions
from engine.files.reader import read_file


@pytest.fixture
def read(tmp_path):
    """Reads this text or these bytes from a file without a suffix, as an upload is stored."""

    def read(content, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, "sales.csv", ReadOptions(**options))

    return read


@pytest.fixture
def as_csv(read):
    """The table as read, in plain CSV."""

    def as_csv(content, **options):
        return read(content, **options).table.frame.to_csv(index=False, float_format="%.10g", lineterminator="\n")

    return as_csv
