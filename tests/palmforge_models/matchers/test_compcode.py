import numpy as np

from palmforge_models.matchers.compcode import CompCode


def test_compcode_forgives_a_shift_but_not_another_palm():
    first, other = np.random.default_rng(0).integers(256, size=(2, 140, 140, 1), dtype=np.uint8)
    codes = CompCode().describe(np.stack([first[:128, :128], first[6:134, 8:136], other[:128, :128]]))
    same, shifted, unrelated = CompCode().compare(codes[:1], codes)[0]
    assert same == 1 and shifted > 0.9 and unrelated < 0.2
