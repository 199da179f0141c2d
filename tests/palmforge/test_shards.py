import hashlib
import io
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.errors import DamagedError
from palmforge.shards import INDEX_ENTRY, Sample, read_index, read_shard, write_shard

SAMPLES = st.lists(
    st.builds(
        Sample,
        identity=st.integers(-1, 10**7),
        sample=st.integers(0, 10**5),
        image=st.sampled_from([1, 511, 512, 513, 3000]).map(lambda size: b"\xff" * size),
        image_format=st.sampled_from(["jpg", "png"]),
        meta=st.fixed_dictionaries({"path": st.text(max_size=9)}),
        extras=st.dictionaries(st.just("frame.jpg"), st.binary(max_size=20)),
    ),
    max_size=6,
    unique_by=lambda sample: sample.key,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(samples=SAMPLES)
def test_a_shard_reads_back_and_is_what_tarfile_would_write(tmp_path_factory, samples):
    shard = write_shard(tmp_path_factory.getbasetemp() / "property.tar", samples)
    content, copy = shard.path.read_bytes(), io.BytesIO()
    assert list(read_shard(shard.path)) == samples
    assert (shard.sha256, shard.samples) == (hashlib.sha256(content).hexdigest(), len(samples))
    with tarfile.open(shard.path) as ours, tarfile.open(fileobj=copy, mode="w") as theirs:
        for member in ours:
            plain = tarfile.TarInfo(member.name)
            plain.size = member.size
            theirs.addfile(plain, ours.extractfile(member))
    assert copy.getvalue().rstrip(b"\0") == content.rstrip(b"\0")


def test_the_index_finds_each_image_across_flushes(tmp_path):
    samples = [Sample(number, 0, bytes([number]) * 700_001) for number in range(15)]
    shard = write_shard(tmp_path / "a.tar", samples)
    content = shard.path.read_bytes()
    found = [content[start : start + size] for start, size in INDEX_ENTRY.iter_unpack(shard.index)]
    assert found == [sample.image for sample in samples]
    assert read_index(shard.path) == shard.index


def test_a_shard_that_is_cut_short_is_not_read_as_a_smaller_one(tmp_path):
    path = write_shard(tmp_path / "a.tar", [Sample(0, 0, b"a"), Sample(0, 1, b"b")]).path
    path.write_bytes(path.read_bytes()[: 6 * 512])
    with pytest.raises(DamagedError, match="cut short"):
        list(read_shard(path))
