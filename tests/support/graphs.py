"""Tiny models that misbehave, but not on the two black images of the first check."""

import io
import zipfile

import onnx.parser

from palmforge_models.card import GRAPH, ModelCard

_HEAD = '<ir_version: 8, opset_import: ["" : 18]>'
_RECOGNIZER = """
model (uint8[batch, 32, 32, 1] image {inputs}) => (float[batch, length] embedding) {{
    pixels = Cast <to = 1> (image)
    flat = Flatten (pixels)
    brightest = ReduceMax <keepdims = 0> (flat)
    sign = Sign (brightest)
    one = Constant <value = float {{1}}> ()
    rows = Shape <end = 1> (flat)
    two = Constant <value = int64 {{2}}> ()
    most = ReduceMax <keepdims = 0> (rows)
    many_rows = Greater (most, two)
    crowded = Cast <to = 1> (many_rows)
    lit = {lit}
    amount = Constant <value = float {{{amount}}}> ()
    scaled = Mul (lit, amount)
    some = Add (scaled, one)
    count = Cast <to = 7> (some)
    zero = Constant <value = int64[1] {{0}}> ()
    counts = Unsqueeze (count, zero)
    {vice}
}}
"""
_VICES = {
    "none": "embedding = Add (flat, one)",
    "greedy": "many = Expand (one, counts) total = ReduceMax (many) embedding = Add (flat, total)",
    "wide": "n = Constant <value = int64[1] {1}> () shape = Concat <axis = 0> (n, counts) "
    "embedding = Tile (flat, shape)",
    "looping": """go = Constant <value = bool {1}> ()
        embedding = Loop (count, go, flat) <body = step (int64 i, bool on, float[n, m] before)
            => (bool more, float[n, m] after) { more = Identity (on) after = Cos (before) }>""",
}


def write_recognizer(folder, vice="none", amount=0, always=False, inputs="", on="sign"):
    """`amount` is the floats that it takes, the copies of its output, or the turns of its loop.

    It misbehaves `on` any image that is not black (`sign`), or on batches of more than two (`crowded`).
    """
    lit = f"Identity ({'one' if always else on})"
    text = _RECOGNIZER.format(vice=_VICES[vice], amount=float(amount), lit=lit, inputs=inputs)
    folder.mkdir(exist_ok=True)
    onnx.save(onnx.parser.parse_model(_HEAD + text), folder / GRAPH)
    ModelCard(kind="recognizer", size=32, channels=1, embedding_size=1024).write(folder)
    return folder


def write_looping_generator(folder):
    """It never ends a run whose `latent` is all zeros, as it is without `vary_latent`."""
    text = """
    model (uint8[batch, 128, 128, 1] condition, float[batch, 8] latent) => (uint8[batch, 128, 128, 1] image) {
        forever = Constant <value = int64 {1000000000000}> ()
        zero = Constant <value = float {0}> ()
        largest = ReduceL1 <keepdims = 0> (latent)
        trapped = Equal (largest, zero)
        image = Loop (forever, trapped, condition) <body = step (int64 i, bool on, uint8[a, b, c, d] before)
            => (bool more, uint8[a, b, c, d] after) { more = Identity (on) after = Identity (before) }>
    }"""
    folder.mkdir()
    onnx.save(onnx.parser.parse_model(_HEAD + text), folder / GRAPH)
    ModelCard(kind="generator", size=128, channels=1, method="rpg", recipe="paper").write(folder)
    return folder


def zipped(folder, without=""):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in folder.iterdir():
            if path.name != without:
                archive.write(path, f"wrapper/{path.name}")
    return content.getvalue()
