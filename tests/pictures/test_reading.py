import io
import struct
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from engine.core.errors import UnreadableFile
from engine.core.pixels import LONGEST_SIDE, decoded
from engine.core.schema import Kind
from engine.core.table import PIXELS, Table
from engine.files.reader import read_file
from tests.pictures.samples import cuttings, photo, saved, zipped
from tests.samples import attempt
from tests.threads import customers_file, file

CAT = Image.open(io.BytesIO(photo("chelsea.png")))
SMALL = saved(CAT.resize((30, 20)))


@pytest.fixture
def read(tmp_path):
    def read(content, name="upload"):
        (tmp_path / "file").write_bytes(content)
        return read_file(tmp_path / "file", name)

    return read


def pixels(reading):
    return decoded(reading.table.frame[PIXELS][0])


def turned(orientation, how):
    (exif := Image.Exif())[0x0112] = orientation
    exif[0x010F] = "Secret Camera"
    return saved(CAT.transpose(how), "JPEG", exif=exif, quality=95)


@pytest.mark.parametrize(
    "content",
    [
        turned(6, Image.Transpose.ROTATE_90),
        turned(3, Image.Transpose.ROTATE_180),
        turned(2, Image.Transpose.FLIP_LEFT_RIGHT),
        saved(CAT.convert("CMYK"), "JPEG", quality=95),
        *(saved(CAT, each) for each in ("WEBP", "BMP", "TIFF", "GIF", "AVIF")),
    ],
    ids=range(9),
)
def test_however_it_was_saved_it_is_the_same_upright_picture_without_metadata(read, content):
    reading = read(content)
    assert np.abs(pixels(reading) - np.array(CAT)).mean() < 6
    assert reading.table.frame[["width", "height"]].to_numpy().tolist() == [[451, 300]]
    assert b"Secret" not in reading.table.frame[PIXELS][0]


def test_transparency_is_white_and_sixteen_bits_keep_their_shades(read):
    assert pixels(read(saved(Image.new("RGBA", (9, 9), (255, 0, 0, 0))))).min() > 250
    ramp = Image.fromarray(np.tile(np.linspace(0, 65535, 64).astype(np.uint16), (8, 1)))
    assert pixels(read(saved(ramp)))[0, [0, 32, 63], 0] == pytest.approx([0, 130, 255], abs=6)


def test_a_photo_of_a_hundred_million_pixels_is_made_small(read):
    reading = read(saved(Image.new("L", (12_000, 9_000), 90), "JPEG"))
    assert (pixels(reading).shape, reading.table.frame.width[0]) == ((480, LONGEST_SIDE, 3), 12_000)


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_a_picture_that_claims_a_vast_size_is_refused_unread(read, side):
    header = b"IHDR" + struct.pack(">II", side, side) + SMALL[24:29]
    with pytest.raises(UnreadableFile, match="million pixels"):
        read(SMALL[:12] + header + struct.pack(">I", zlib.crc32(header)) + SMALL[33:])


@pytest.mark.parametrize("path", ["../a.png", "x/../../a.png", "/tmp/a.png", "C:\\a.png", "..\\a.png"])
def test_an_archive_with_a_path_that_leads_out_is_refused(read, path):
    with pytest.raises(UnreadableFile, match="leads out"):
        read(zipped({path: SMALL, "fine/b.png": SMALL}))


def test_limits_on_an_archive(read):
    with pytest.raises(UnreadableFile, match="2,000 pictures"):
        read(zipped({f"{n}.png": b"" for n in range(2001)}))
    with pytest.raises(UnreadableFile, match="over 100 MB"):
        read(zipped({"a.png": bytes(100_000_001)}))
    with pytest.raises(UnreadableFile, match="damaged"):
        read(saved(CAT, "JPEG")[:4000])


def test_folders_are_classes_and_clutter_and_damage_are_passed_over(read):
    members = dict.fromkeys(["set/cat/a.png", "set\\dog\\a.png", "set/dog/b.PNG", "set/cover.png"], SMALL)
    reading = read(
        zipped(
            members | {"__MACOSX/set/._a.png": b"", "set/.DS_Store": b"", "set/dog/c.jpg": b"x", "set/notes.txt": b""}
        )
    )
    assert reading.table.frame[["picture", "class"]].astype(object).fillna("").to_numpy().tolist() == [
        ["set/cat/a.png", "cat"],
        ["cover.png", ""],
        ["set/dog/a.png", "dog"],
        ["b.PNG", "dog"],
    ]
    assert reading.notes == ("skipped 1 picture that I could not read (c.jpg)", "skipped 1 file of other kinds")
    assert "class" not in read(zipped({"all/a.png": SMALL, "all/b.png": SMALL})).table.schema


def test_a_zip_of_a_table_with_its_logo_is_a_table(read):
    assert read(zipped({"sales.csv": b"a,b\n1,2\n3,4\n", "logo.png": SMALL})).table.names() == ["a", "b"]


def test_in_a_thread_pictures_can_be_counted_and_several_make_one_file(thread):
    assert "18 pictures in 3 classes" in thread.say("", file("photos.zip", cuttings())).text
    assert thread.say("how many pictures are there in each class?").outcome.value == dict.fromkeys(
        ["crockery", "launch_pad", "whiskers"], 6
    )
    assert b"JFIF" not in thread.say('export("csv")').files[0].read_bytes()
    assert "2 pictures" in thread.say("", file("a.png", SMALL), file("a.png", SMALL), id="two").text
    thread.desk.withdraw("test", "W", "two")
    thread.desk.settle()
    assert "I still have photos.zip" in thread.heard.text


def test_a_screenshot_does_not_take_the_place_of_the_table(thread):
    assert thread.say("how many rows are there?", file("shot.png", SMALL), customers_file()).outcome.value == 400
    thread.say("", file("shot.png", SMALL))
    assert thread.say("what is the highest age?").outcome.value == 79


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        ("dropDuplicates", 2),
        ("keepRows(width > 0)", 3),
        ('addColumn("area", width * height)', 3),
        ("dropColumns(height)", 3),
    ],
)
def test_a_change_to_a_table_of_pictures_keeps_them(change, rows):
    frame = pd.DataFrame({"picture": ["a", "a", "b"], "width": 9, "height": 9, PIXELS: [b"1", b"1", b"2"]})
    table = Table(frame, {"picture": Kind.IDENTIFIER, "width": Kind.NUMBER, "height": Kind.NUMBER})
    made = attempt(change, table).work.table
    assert (len(made), set(made.frame[PIXELS])) == (rows, {b"1", b"2"})
