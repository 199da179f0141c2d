import time
from collections import Counter

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from palmforge.client.streaming import PalmDataset, overlaps
from palmforge.manifest import read_dataset
from tests.support.folders import noise_samples, write_folder


def keys(pairs):
    return [(image.numpy().tobytes(), int(identity)) for image, identity in pairs]


@pytest.fixture
def stored(client, dataset_id, tmp_path):
    return [
        (cv2.imdecode(np.frombuffer(sample.image, np.uint8), cv2.IMREAD_GRAYSCALE).tobytes(), sample.identity)
        for sample in read_dataset(client.download(dataset_id, tmp_path))
    ]


def test_it_yields_the_stored_images_though_a_shard_comes_damaged(client, proxy, dataset_id, stored):
    proxy.faults += [("000001.tar", "damage"), ("000003.tar", "cut")]
    palms = PalmDataset(client, dataset_id, shuffle=False)
    assert keys(palms) == stored and len(palms) == 35 and not proxy.faults
    image, _ = next(iter(PalmDataset(client, dataset_id, transform=lambda image: image / 255)))
    assert (image.shape, image.dtype) == ((1, 128, 128), torch.float32)


def test_ranks_and_workers_get_equal_shares_and_a_new_order_each_epoch(client, dataset_id, stored):
    parts = [PalmDataset(client, dataset_id, rank=rank, world_size=2) for rank in range(2)]
    loaders = [DataLoader(part, batch_size=None, num_workers=2, persistent_workers=True) for part in parts]
    epochs = []
    for epoch in (0, 1, 0):
        for part in parts:
            part.set_epoch(epoch)
        first, second = map(keys, loaders)
        assert len(first) == len(second) == 17 and Counter(first + second) <= Counter(stored)
        epochs.append(first)
    assert epochs[0] == epochs[2] != epochs[1]


def test_urls_that_expire_during_an_epoch_are_renewed(client, proxy, dataset_id, stored):
    stream = iter(PalmDataset(client, dataset_id, shuffle=False, expires_in=2))
    first = next(stream)
    time.sleep(2.6)
    proxy.seen.clear()
    assert keys([first, *stream]) == stored
    assert any("/shards" in path for _, path, _ in proxy.seen)


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(1, 6), max_size=6), st.integers(0, 30), st.integers(0, 30))
def test_overlaps_cut_out_exactly_the_range(counts, start, stop):
    everything = [(place, row) for place, count in enumerate(counts) for row in range(count)]
    cut = [
        (place, row) for place, part in overlaps(counts, start, stop) for row in range(counts[place])[part]
    ]
    assert cut == everything[start:stop]


def test_a_folder_and_the_service_give_the_same_subset(client, dataset_id, stored, tmp_path):
    subset = {"identities": 3, "samples_per_identity": 4}
    here, there = PalmDataset(tmp_path, subset=subset), PalmDataset(client, dataset_id, subset=subset)
    assert keys(here) == keys(there) and len(here) == 12
    assert Counter(identity for _, identity in here) == {0: 4, 1: 4, 2: 4}
    shares = [keys(PalmDataset(tmp_path, subset=subset, rank=rank, world_size=3)) for rank in range(3)]
    assert [len(share) for share in shares] == [4] * 3 and set().union(*shares) == set(keys(here))


def test_shards_that_hold_few_identities_each_are_read_together(tmp_path):
    write_folder(tmp_path, noise_samples(identities=8, each=8), shard_size=8, window=1)
    identities = [identity for _, identity in PalmDataset(tmp_path)]
    assert Counter(identities) == dict.fromkeys(range(8), 8) and len(set(identities[:16])) > 4
