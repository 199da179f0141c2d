import numpy as np
import pytest
from scipy import linalg
from sklearn.metrics.pairwise import polynomial_kernel

from palmforge_models.measuring import distances


def test_fid_and_kid_match_their_definitions():
    rng = np.random.default_rng(1)
    first, second = rng.normal(size=(300, 12)), rng.normal(0.4, 1, (300, 12)) @ rng.normal(0, 0.4, (12, 12))
    one, other = np.cov(first.T), np.cov(second.T)
    fid = ((first.mean(0) - second.mean(0)) ** 2).sum() + np.trace(
        one + other - 2 * linalg.sqrtm(one @ other).real
    )
    assert distances.frechet_distance(first, second) == pytest.approx(fid)
    apart = ~np.eye(300, dtype=bool)
    within = polynomial_kernel(first)[apart].mean() + polynomial_kernel(second)[apart].mean()
    assert distances.kernel_distance(first, second) == pytest.approx(
        within - 2 * polynomial_kernel(first, second).mean()
    )
