import numpy as np
import pytest
from flint import arb

from symlsq.numeric.ball_matrices import pivots
from symlsq.numeric.balls import balls


@pytest.mark.parametrize("share", [0.05, 1])
def test_pivots_over_several_panels(share):
    random = np.random.default_rng(0)
    A = random.integers(-9, 10, (60, 40)) * (random.random((60, 40)) < share) + 10 * np.eye(60, 40)
    A[:, 25] = A[:, 3] + A[:, 20]
    with balls(512).context():
        found = pivots(np.frompyfunc(arb, 1, 1)(A.T @ A), arb(10) ** -60)
    assert found.pop(25) is None
    expected = np.linalg.qr(np.delete(A, 25, axis=1), mode="r").diagonal() ** 2
    assert list(map(float, found)) == pytest.approx(expected, rel=1e-10)
