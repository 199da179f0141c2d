"""Distances between two sets of features: Fréchet (FID) and kernel (KID)."""

import numpy as np

from palmforge_models.seeds import stream

MOST_FEATURES = 256


def features(embeddings: np.ndarray) -> np.ndarray:
    """Unit embeddings, projected by a fixed random matrix to few enough features to fit a covariance."""
    length = embeddings.shape[1]
    if length <= MOST_FEATURES:
        return embeddings.astype(np.float64) * np.sqrt(length)
    return embeddings @ stream("projection").standard_normal((length, MOST_FEATURES))


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    one, other = np.cov(first, rowvar=False), np.cov(second, rowvar=False)
    cross = np.sqrt(np.linalg.eigvals(one @ other).real.clip(0)).sum()
    gap = first.mean(axis=0) - second.mean(axis=0)
    return float(gap @ gap + np.trace(one) + np.trace(other) - 2 * cross)


def kernel_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The unbiased squared MMD under the cubic polynomial kernel."""

    def kernel(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return (one @ other.T / one.shape[1] + 1) ** 3

    def within(points: np.ndarray) -> float:
        values = kernel(points, points)
        return float((values.sum() - np.trace(values)) / (len(points) * (len(points) - 1)))

    return within(first) + within(second) - 2 * float(kernel(first, second).mean())
