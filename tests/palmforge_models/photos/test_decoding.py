import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from palmforge_models.photos import Refused, pixel_digest
from palmforge_models.photos.crops import fit_crop
from palmforge_models.photos.decoding import decode
from tests.support.photos import misread, real_photos, saved, texture

GREY, COLOUR = texture(0, (96, 64), cells=6), texture(1, (96, 64), colour=True, cells=6)


def reason(function, *arguments):
    with pytest.raises(Refused) as refusal:
        function(*arguments)
    return refusal.value.reason


@pytest.mark.parametrize("image_format", ["PNG", "BMP", "TIFF", "PPM", "JPEG2000"])
@pytest.mark.parametrize("image", [GREY, COLOUR], ids=["grey", "colour"])
def test_lossless_formats_keep_their_pixels(image, image_format):
    np.testing.assert_array_equal(decode(saved(image, image_format)), image)


@pytest.mark.parametrize("image_format", ["JPEG", "WEBP", "HEIF", "AVIF", "PNG", "TIFF"])
def test_a_photo_is_turned_upright_once(image_format):
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(np.rot90(COLOUR), image_format, exif=exif.tobytes())
    assert np.abs(decode(data).astype(int) - COLOUR).mean() < 6


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "CMYK"])
def test_grey_stays_grey_however_it_is_stored(mode):
    image = decode(saved(Image.fromarray(GREY).convert(mode), "TIFF"))
    np.testing.assert_array_equal(image, GREY)


@pytest.mark.parametrize("scale", [1, 4, 16, 64, 256, 257])
@pytest.mark.parametrize("image_format", ["PNG", "TIFF"])
def test_sixteen_bit_files_keep_their_brightness(image_format, scale):
    np.testing.assert_array_equal(decode(saved(GREY.astype(np.uint16) * scale, image_format)), GREY)


@pytest.mark.parametrize("scale", [1, 4, 16, 64, 257])
@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm"])
def test_sixteen_bit_colour_keeps_its_brightness(suffix, scale):
    data = cv2.imencode(suffix, COLOUR[..., ::-1].astype(np.uint16) * scale)[1].tobytes()
    np.testing.assert_array_equal(decode(data), COLOUR)


def test_twelve_bit_photos_are_as_bright_as_their_originals():
    for data, row in zip(misread("twelve-bit-colour").values(), real_photos("coep-hands")[::4], strict=False):
        assert decode(data).mean(axis=(0, 1)) == pytest.approx(decode(row["data"]).mean(axis=(0, 1)), abs=2)


def test_deep_colour_is_turned_upright_and_keeps_its_transparency():
    exif, alpha = Image.Exif(), np.broadcast_to(np.arange(96) < 48, (64, 96))
    exif[0x0112] = 6
    stored = np.rot90(np.dstack([COLOUR[..., ::-1].astype(np.uint16) * 16, alpha * np.uint16(4095)]))
    png, chunk = cv2.imencode(".png", stored)[1].tobytes(), b"eXIf" + exif.tobytes()[6:]
    png = (
        png[:33] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]
    )
    np.testing.assert_array_equal(decode(png), COLOUR * alpha[..., None])


STORED = {
    "signed": (GREY.astype(np.int16) - 128) * 256,
    "signed, 12 bits": (GREY.astype(np.int16) - 128) * 16,
    "signed, from zero": GREY.astype(np.int16) * 128,
    "signed bytes": (GREY.astype(np.int16) - 128).astype(np.int8),
    "under the black level": np.where(GREY, GREY.astype(np.int16) * 16, -9).astype(np.int16),
    "fractions": GREY.astype(np.float32) / 255,
    "signed fractions": GREY.astype(np.float32) / 127.5 - 1,
}


@pytest.mark.parametrize("values", STORED.values(), ids=STORED)
def test_signed_and_fractional_grey_keeps_its_brightness(values):
    np.testing.assert_array_equal(decode(cv2.imencode(".tif", values)[1].tobytes()), GREY)


def test_sixteen_bit_grey_keeps_its_transparency():
    values = GREY.astype(np.uint16) * 16
    values[:, 48:] = 65535
    np.testing.assert_array_equal(decode(saved(values, transparency=65535)), GREY * (np.arange(96) < 48))


def test_what_is_transparent_does_not_show():
    alpha = np.where(np.arange(96) < 48, 255, 0).astype(np.uint8) * np.ones((64, 1), np.uint8)
    image = decode(saved(np.dstack([COLOUR, alpha])))
    np.testing.assert_array_equal(image[:, :48], COLOUR[:, :48])
    assert not image[:, 48:].any()


@pytest.mark.parametrize("data", [b"", b"hello", saved(COLOUR, "JPEG")[:900], saved(COLOUR, "EPS")])
def test_other_files_are_unreadable(data):
    assert reason(decode, data) == "unreadable"


@pytest.mark.parametrize("side", [8001, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = saved(GREY)
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    assert reason(decode, png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]) == "too_large"


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["JPEG", "PNG", "BMP", "TIFF", "WEBP"]), st.integers(0, 200), st.binary(max_size=4))
def test_a_damaged_file_gives_an_image_or_a_refusal(image_format, place, junk):
    data = bytearray(saved(COLOUR, image_format))
    data[place : place + len(junk)] = junk
    try:
        image = decode(bytes(data))
    except Refused as refusal:
        assert refusal.reason in ("unreadable", "too_large")
    else:
        assert image.dtype == np.uint8 and image.shape[2:] in ((), (3,))


def test_the_digest_names_the_picture():
    assert pixel_digest(GREY) == pixel_digest(np.dstack([GREY] * 3)) == pixel_digest(GREY[..., None])
    others = [GREY, GREY[:, ::-1], GREY.reshape(96, 64), COLOUR, COLOUR[..., ::-1]]
    assert len({pixel_digest(image) for image in others}) == len(others)


def test_the_digest_never_changes():
    """Stored models hold digests of what they were trained on."""
    assert pixel_digest(np.arange(6, dtype=np.uint8).reshape(2, 3)) == "b413fbd0957bb05c"


def test_a_crop_of_the_right_size_keeps_its_pixels():
    crop = texture(2, 128)
    np.testing.assert_array_equal(fit_crop(crop, 128, mirror=False), crop)
    np.testing.assert_array_equal(fit_crop(crop, 128, mirror=True), crop[:, ::-1])


def test_tiny_crops_and_whole_photos_are_refused():
    assert reason(fit_crop, texture(0, 20), 128, False) == "too_small"
    assert reason(fit_crop, texture(0, (400, 300)), 128, False) == "not_a_crop"
