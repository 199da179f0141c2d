"""Copying a dataset or model into a folder: in parallel, resuming, and checking every file.

Files grow in a hidden folder and move into place when their checksum is right. The manifest or the
model's card comes last, so a half download never looks finished.
"""

import hashlib
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from palmforge.client.progress import Bar
from palmforge.errors import ConflictError, DamagedError, InvalidRequestError, naming_a_full_disk
from palmforge.manifest import MANIFEST, describe_file, parse_manifest, read_manifest, verify
from palmforge.outputs import require_empty
from palmforge.resources import File, Model, ShardFile
from palmforge.storage.folder import move_durably

# A file's bytes from an offset on.
Read = Callable[[File, int], Iterable[bytes]]
# Where `generate --server` notes the job whose dataset will come to the folder.
JOB_NOTE = ".palmforge-job"
THREADS = 8
_MODEL_CARD = "model.json"
_TRIES = 3


def download_dataset(manifest_json: bytes, read: Read, out: Path, threads: int = THREADS) -> Path:
    manifest = parse_manifest(manifest_json)
    with suppress(InvalidRequestError):  # A copy that an earlier release wrote keeps its own manifest.
        if (there := read_manifest(out)).id == manifest.id and there.shards == manifest.shards:
            manifest_json = (out / MANIFEST).read_bytes()
    own = describe_file(MANIFEST, manifest_json)
    return _download([*manifest.shards, *manifest.files], own, read, out, threads)


def download_model(model: Model, read: Read, out: Path) -> Path:
    if any(Path(file.name).name != file.name or file.name.startswith(".") for file in model.files):
        raise DamagedError("The model names a file outside its folder.")
    *files, card = sorted(model.files, key=lambda file: file.name == _MODEL_CARD)
    return _download(files, card, read, out, THREADS)


def fetch(file: File, read: Read, path: Path, on_bytes: Callable[[int], None] = lambda size: None) -> Path:
    """Complete the file at `path`, and start it again if its checksum then is wrong."""
    for _ in range(_TRIES):
        with path.open("a+b") as part:
            part.seek(0)
            digest, size = hashlib.file_digest(part, "sha256"), part.tell()
            on_bytes(size)
            for chunk in read(file, size) if size < file.bytes else ():
                digest.update(chunk)
                on_bytes(size := size + part.write(chunk))
                if size > file.bytes:
                    break
        if digest.hexdigest() == file.sha256:
            return path
        path.unlink()
    raise DamagedError(
        f"{file.name} did not match its checksum in {_TRIES} tries: the stored copy is damaged."
    )


def _download(files: Sequence[File], last: File, read: Read, out: Path, threads: int) -> Path:
    work = out / f".download-{last.sha256[:16]}"
    if not work.is_dir() and not _intact(out, last):
        require_empty(out, [JOB_NOTE])
    sizes = dict.fromkeys((file.name for file in (*files, last)), 0)
    total, stopping = sum(file.bytes for file in (*files, last)), threading.Event()

    def bring(file: File) -> None:
        def on_bytes(size: int) -> None:
            sizes[file.name] = size
            if stopping.is_set():
                raise CancelledError

        if _intact(out, file):
            on_bytes(file.bytes)
        elif (out / file.name).exists() and not isinstance(file, ShardFile):  # A card may have been edited.
            raise ConflictError(f"{out / file.name} differs from the stored one. Move it, and try again.")
        else:
            move_durably(fetch(file, read, work / f"{Path(file.name).name}.part", on_bytes), out / file.name)

    try:
        with naming_a_full_disk(), FileLock(work / "lock", blocking=False), Bar("download", "B") as bar:
            with ThreadPoolExecutor(threads) as pool:
                try:
                    pending = {pool.submit(bring, file) for file in files}
                    while pending:
                        done, pending = wait(pending, 0.2, FIRST_EXCEPTION)
                        for future in done:
                            future.result()
                        bar(sum(sizes.values()), total)
                finally:
                    stopping.set()
                    pool.shutdown(cancel_futures=True)
            stopping.clear()
            bring(last)
            bar(total, total)
    except Timeout:
        raise ConflictError(f"Another Palmforge process is writing to {out}.") from None
    shutil.rmtree(work, ignore_errors=True)
    return out


def _intact(folder: Path, file: File) -> bool:
    try:
        verify(folder / file.name, file)
    except DamagedError:
        return False
    return True
