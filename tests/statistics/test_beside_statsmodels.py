import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import symlsq
from symlsq.statistics.distributions import chi_square_tail, f_tail, quantile

PLANE = "y = a + b*x + c*z"
NEW = {"x": np.array([0.5, 9.0]), "z": np.array([0.0, 2.0])}


def design(table):
    return np.column_stack([np.ones(len(table["x"])), table["x"], table["z"]])


def assert_same(fit, peer):
    goodness = fit.goodness
    assert_allclose(list(fit.parameters.values()), peer.params, rtol=1e-9)
    assert_allclose(fit.covariance, peer.cov_params(), rtol=1e-9)
    assert_allclose(list(fit.intervals(0.9).values()), peer.conf_int(0.1), rtol=1e-9)
    assert_allclose(
        [goodness.r_squared, goodness.adjusted_r_squared, goodness.aic, goodness.bic, fit.dof],
        [peer.rsquared, peer.rsquared_adj, peer.aic, peer.bic, peer.df_resid],
        rtol=1e-9,
    )


def test_ordinary(plane):
    fit, peer = symlsq.fit(PLANE, plane), sm.OLS(plane["y"], design(plane)).fit()
    assert_same(fit, peer)
    influence, residuals = peer.get_influence(), fit.residuals
    assert_allclose(residuals.raw, peer.resid, rtol=1e-9)
    assert_allclose(residuals.leverage, influence.hat_matrix_diag, rtol=1e-9)
    assert_allclose(residuals.studentised, influence.resid_studentized_external, rtol=1e-9)
    bands, predicted = fit.bands(NEW), peer.get_prediction(design(NEW))
    assert_allclose(np.transpose(bands.confidence), predicted.conf_int(), rtol=1e-9)
    assert_allclose(np.transpose(bands.prediction), predicted.conf_int(obs=True), rtol=1e-9)
    contrast, derived = peer.t_test([0, 1, -2]), fit.propagate("b - 2*c")
    assert_allclose([derived.value, derived.stderr], [contrast.effect[0], contrast.sd[0, 0]])
    assert_allclose(fit.correlation, peer.cov_params() / np.outer(peer.bse, peer.bse))


def test_relative_sigma(plane):
    fit = symlsq.fit(PLANE, plane, sigma="dy", relative_sigma=True)
    peer = sm.WLS(plane["y"], design(plane), plane["dy"] ** -2).fit()
    assert_same(fit, peer)
    dy = np.array([0.1, 0.7])
    expected = peer.get_prediction(design(NEW), weights=dy**-2).conf_int(obs=True)
    assert_allclose(np.transpose(fit.bands(NEW, sigma=dy).prediction), expected, rtol=1e-9)
    assert_allclose(np.transpose(fit.bands({**NEW, "dy": dy}).prediction), expected, rtol=1e-9)
    with pytest.raises(symlsq.SymlsqError, match="those of the new points"):
        _ = fit.bands(NEW).prediction


def test_absolute_sigma_takes_normal_quantiles(plane):
    fit = symlsq.fit(PLANE, plane, sigma="dy")
    peer = sm.WLS(plane["y"], design(plane), plane["dy"] ** -2).fit(cov_type="fixed scale")
    assert_allclose(list(fit.intervals().values()), peer.conf_int(), rtol=1e-9)
    assert fit.goodness.probability == pytest.approx(stats.chi2.sf(peer.ssr, 22), rel=1e-9)
    likelihood = stats.norm.logpdf(peer.resid, scale=plane["dy"]).sum()
    assert fit.goodness.log_likelihood == pytest.approx(likelihood, rel=1e-9)


def test_without_a_constant_r_squared_is_uncentred(plane):
    fit = symlsq.fit("y = b*x + c*z", plane)
    assert_same(fit, sm.OLS(plane["y"], design(plane)[:, 1:]).fit())
    assert not fit.goodness.is_centred


def test_dummies_that_add_up_to_one_are_a_constant(plane):
    u = (plane["z"] > 0) * 1.0
    fit = symlsq.fit("y = a*u + b*v + c*x", {**plane, "u": u, "v": 1 - u})
    assert_same(fit, sm.OLS(plane["y"], np.column_stack([u, 1 - u, plane["x"]])).fit())


def test_counts_are_repeated_rows(plane):
    repeated = {name: np.repeat(values, plane["n"]) for name, values in plane.items()}
    fit, peer = symlsq.fit(PLANE, plane, counts="n"), sm.OLS(repeated["y"], design(repeated)).fit()
    assert_same(fit, peer)
    studentised = np.repeat(fit.residuals.studentised, plane["n"][plane["n"] > 0])
    assert_allclose(studentised, peer.get_influence().resid_studentized_external, rtol=1e-9)


@pytest.mark.parametrize("rows", [25, 60])  # solved in high precision, and in doubles
def test_a_covariance_matrix(rows):
    random, lag = np.random.default_rng(1), abs(np.subtract.outer(range(rows), range(rows)))
    sigma = random.uniform(1, 2, rows)
    C = np.outer(sigma, sigma) * 0.7**lag
    table = {"x": random.normal(size=rows), "z": random.normal(size=rows)}
    table["y"] = random.multivariate_normal(design(table) @ [1, 2, 3], C)
    fit = symlsq.fit(PLANE, table, covariance=C, relative_sigma=True)
    assert_same(fit, sm.GLS(table["y"], design(table), C).fit())


def test_a_gap_takes_its_row_and_column_from_the_covariance(plane, tmp_path):
    C = 0.5 ** abs(np.subtract.outer(range(25), range(25)))
    np.savetxt(tmp_path / "c.csv", C, delimiter=",")
    kept = np.arange(25) != 3
    table = {**plane, "y": np.where(kept, plane["y"], np.nan)}
    fit = symlsq.fit(PLANE, table, covariance=tmp_path / "c.csv", relative_sigma=True)
    assert_same(fit, sm.GLS(plane["y"][kept], design(plane)[kept], C[kept][:, kept]).fit())


def test_groups_that_share_a_slope(plane):
    labels = np.where(plane["z"] > 0, "up", "down")
    fit = symlsq.fit("y = a + b*x", {**plane, "g": labels}, by="g", shared="b")
    dummies = [labels == name[2:] for name in list(fit.parameters)[:2]]
    assert_same(fit, sm.OLS(plane["y"], np.column_stack([*dummies, plane["x"]])).fit())


@pytest.mark.parametrize("groups", [3, 30])  # one by one, and in a batch
def test_groups_that_share_nothing_have_their_own_scatter(groups):
    random = np.random.default_rng(2)
    g = random.permutation(np.repeat(np.arange(groups), random.integers(5, 9, groups)))
    x = random.normal(size=len(g))
    table = pd.DataFrame({"g": g, "x": x, "y": g * x + (1 + g) * random.normal(size=len(g))})
    fits = symlsq.fit("y = a + b*x", table, by="g")
    for label, rows in table.groupby("g"):
        peer = sm.OLS(rows.y.values, sm.add_constant(rows.x.values)).fit()
        assert_same(fits[label], peer)
        assert fits.stderr[f"b_{label}"] == pytest.approx(peer.bse[1])
        assert_allclose(fits.predict(table)[rows.index], peer.fittedvalues)


def test_hubers_loss(plane):
    y = plane["y"] + 8 * (np.arange(25) % 9 == 4)
    fit = symlsq.fit(PLANE, {**plane, "y": y}, loss="huber")
    peer = sm.RLM(y, design(plane)).fit(tol=1e-13, maxiter=500, conv="coefs")
    assert_allclose(list(fit.parameters.values()), peer.params, rtol=1e-7)
    assert_allclose(list(fit.stderr.values()), peer.bse, rtol=1e-7)
    assert fit.influence.scale == pytest.approx(peer.scale, rel=1e-7)
    assert {each.row for each in fit.outliers} == {4, 13, 22}


def test_nested_models(plane):
    comparison = symlsq.compare(["y = a + b*x", PLANE], plane)
    small, full = (sm.OLS(plane["y"], design(plane)[:, :n]).fit() for n in (2, 3))
    (test,) = comparison.tests
    assert_allclose([test.statistic, test.probability], full.compare_f_test(small)[:2])
    assert_allclose([score.aic for score in comparison.scores], [small.aic, full.aic])
    assert comparison.best is comparison.fits[1]


def test_a_logarithm_is_compared_on_the_responses_own_scale(plane):
    comparison = symlsq.compare([PLANE, "log(y) = a + b*x + c*z"], plane)
    peer = sm.OLS(np.log(plane["y"]), design(plane)).fit()
    density = stats.lognorm.logpdf(plane["y"], np.sqrt(peer.ssr / 25), 0, np.exp(peer.fittedvalues))
    assert comparison.scores[1].aic == pytest.approx(6 - 2 * density.sum())


def test_compared_models_use_the_same_rows(plane):
    z = np.where(np.arange(25) == 7, np.nan, plane["z"])
    comparison = symlsq.compare(["y = a + b*x", PLANE], {**plane, "z": z})
    assert [fit.dof for fit in comparison.fits] == [22, 21]


@pytest.mark.parametrize("dof", [1, 2, 7, 300, 30_001, 10**7])
def test_distributions(dof):
    for level in (0.01, 0.6827, 0.95, 1 - 1e-8):
        assert quantile(level, dof) == pytest.approx(stats.t.isf((1 - level) / 2, dof), rel=1e-6)
    for value in stats.chi2.isf([0.999, 0.5, 0.01], dof):
        assert chi_square_tail(value, dof) == pytest.approx(stats.chi2.sf(value, dof), abs=1e-6)
    assert f_tail(2.5, 3, dof) == pytest.approx(stats.f.sf(2.5, 3, dof), rel=1e-8)


@pytest.mark.parametrize("dof", [1, 500, 9_999, 19_999, 10**6])
@pytest.mark.parametrize("ratio", [2, 1e4])
def test_far_tails(dof, ratio):
    assert chi_square_tail(ratio * dof, dof) == pytest.approx(stats.chi2.sf(ratio * dof, dof))
    assert f_tail(ratio, 500, dof) == pytest.approx(
        stats.f.sf(ratio, 500, dof), rel=1e-9, abs=1e-290
    )


def test_outliers_in_several_blocks_of_a_large_table():
    x = np.linspace(0, 1, 120_000)
    y = 1 + x + np.random.default_rng(1).uniform(-1, 1, len(x))
    y[[7, 60_000, 119_999]] += [5, -9, 7]
    found = symlsq.fit("y = a + b*x", {"x": x, "y": y}).outliers
    theirs = sm.OLS(y, sm.add_constant(x)).fit()
    r = theirs.get_influence().resid_studentized_internal[[60_000, 119_999, 7]]
    expected = r * np.sqrt((theirs.df_resid - 1) / (theirs.df_resid - r**2))
    assert [each.row for each in found] == [60_000, 119_999, 7]
    assert [each.studentised for each in found] == pytest.approx(expected, rel=1e-9)


def test_an_f_tail_that_flint_cannot_enclose():
    assert f_tail(0.001, 123, 1) == pytest.approx(stats.f.sf(0.001, 123, 1))
