import gzip
import io
import os
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.errors import TooLargeError
from palmforge_models.errors import InputError
from palmforge_models.photos import Refused
from palmforge_workers.kinds.importing import sources
from palmforge_workers.kinds.importing.sources import open_source
from tests.support.photos import pack

FILES = {"a/1.jpg": b"one" * 400, "José/2 (copy).JPG": b"two" * 400, "b/3.png": b"three"}
LITTER = ["__MACOSX/a/._1.jpg", "a/._1.jpg", ".DS_Store", "a/Thumbs.db", "desktop.ini", ".git/x.png"]
ARCHIVES = ["s.zip", "s.tar", "s.tar.gz"]


def read_all(path):
    with open_source(path) as entries:
        return {entry.path: entry.read() for entry in entries}


def header(name, size=0, kind=tarfile.REGTYPE, target=""):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = size, kind, target
    return member.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize("name", [*ARCHIVES, "s.tar.bz2", "s.tar.xz", "folder"])
def test_every_container_gives_the_same_files_without_litter(tmp_path, name):
    assert read_all(pack(tmp_path / name, FILES | dict.fromkeys(LITTER, b"x"))) == FILES


@pytest.mark.parametrize("name", ARCHIVES)
def test_paths_have_one_spelling(tmp_path, name):
    files = {"./a/1.jpg": b"1", "b\\2.jpg": b"2", "Jose\u0301/3.jpg": b"3"}
    assert list(read_all(pack(tmp_path / name, files))) == ["a/1.jpg", "b/2.jpg", "José/3.jpg"]


@pytest.mark.parametrize(("stored", "read"), [("é".encode(), "Josée"), ("éÃ".encode("cp850"), "JoséÃe")])
def test_zip_names_with_no_encoding_flag(tmp_path, stored, read):
    path = pack(tmp_path / "s.zip", {"JosXXe/1.jpg": b"1"})
    path.write_bytes(path.read_bytes().replace(b"JosXX", b"Jos" + stored))
    assert read_all(path) == {f"{read}/1.jpg": b"1"}


@pytest.mark.parametrize("name", ARCHIVES)
@pytest.mark.parametrize("member", ["../x.jpg", "a/../../x.jpg", "/x.jpg", "..\\x.jpg", "C:\\x.jpg"])
def test_an_archive_that_escapes_is_refused(tmp_path, name, member):
    with pytest.raises(InputError, match="outside its folder"):
        read_all(pack(tmp_path / name, {**FILES, member: b"x"}))
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_links_in_an_archive_are_never_followed(tmp_path):
    path = tmp_path / "s.tar"
    path.write_bytes(header("a.jpg", kind=tarfile.SYMTYPE, target=str(tmp_path / "private")) + bytes(1024))
    with pytest.raises(InputError, match="outside its folder"):
        read_all(path)
    path.write_bytes(header("a.jpg", kind=tarfile.SYMTYPE, target="b.jpg") + bytes(1024))
    with pytest.raises(Refused, match="is a link"):
        read_all(path)


def test_a_folder_with_a_loop_and_a_pipe_ends(tmp_path):
    folder = pack(tmp_path / "folder", FILES)
    (folder / "a" / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.jpg")
    assert read_all(folder) == FILES


@pytest.mark.parametrize("name", [*ARCHIVES, "folder"])
def test_too_many_files_are_refused(tmp_path, name, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 2)
    with pytest.raises(TooLargeError, match="over 2 files"):
        read_all(pack(tmp_path / name, FILES))


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_tar_bomb_is_refused_in_little_memory(tmp_path, kind):
    path = tmp_path / "s.tar.gz"
    path.write_bytes(gzip.compress(header("a.jpg", 2**32, kind)) + gzip.compress(bytes(2**20)) * 4096)
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        read_all(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


def test_a_file_over_the_limit_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 100)
    with pytest.raises(Refused) as refusal:
        read_all(pack(tmp_path / "s.zip", FILES))
    assert refusal.value.reason == "too_large"


def test_zips_that_cannot_be_read_safely_say_why(tmp_path):
    with zipfile.ZipFile(tmp_path / "s.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.jpg", b"1")
    with pytest.raises(InputError, match="Deflate"):
        read_all(tmp_path / "s.zip")
    with zipfile.ZipFile(locked := io.BytesIO(), "w") as archive:
        archive.writestr("a.jpg", b"1")
        archive.infolist()[0].flag_bits |= 1
    (tmp_path / "s.zip").write_bytes(locked.getvalue())
    with pytest.raises(InputError, match="password"):
        read_all(tmp_path / "s.zip")


@pytest.mark.parametrize("name", ARCHIVES)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(share=st.floats(0, 1))
def test_an_archive_cut_short_never_loses_files_in_silence(tmp_path_factory, name, share):
    path = pack(tmp_path_factory.mktemp("cut") / name, FILES)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    try:
        assert read_all(path) == FILES
    except InputError as error:
        assert "not a readable folder, zip or tar" in str(error)


@pytest.mark.parametrize("name", [*ARCHIVES, "folder"])
def test_a_file_of_any_size_can_be_saved(tmp_path, name, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(sources, "_PIECE", 500)
    with open_source(pack(tmp_path / name, FILES)) as entries:
        for entry in entries:
            entry.save(tmp_path / "copy")
            assert (tmp_path / "copy").read_bytes() == FILES[entry.path]
