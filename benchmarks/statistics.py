"""Each statistic beside the peer that has it, from the raw columns on. The data are simulated."""

import io
import logging
from collections.abc import Callable, Iterator
from typing import Any

import lmfit
import numpy as np
import pandas as pd
import statsmodels.api as sm
from iminuit import Minuit
from iminuit.cost import LeastSquares
from odrpack import odr_fit
from scipy import stats
from scipy.optimize import curve_fit

import symlsq
from benchmarks.measure import Row, best_times
from symlsq.document.drawing import picture

PLANE, DECAY, START = "y = a + b*x + c*z", "y = a*exp(-b*x)", {"a": 2.5, "b": 0.4}


def curve(x: Any, a: float, b: float) -> Any:
    return a * np.exp(-b * x)


def plane(rows: int) -> dict[str, Any]:
    random = np.random.default_rng(0)
    x, z = random.uniform(0, 5, (2, rows))
    return {"x": x, "z": z, "y": 1 + 2 * x - z + random.standard_t(4, rows)}


def decay(rows: int, dx: float = 0, groups: int = 1) -> dict[str, Any]:
    random, x = np.random.default_rng(0), np.tile(np.linspace(0, 5, rows), groups)
    y = curve(x, 3, 0.5) + random.normal(0, 0.05, len(x))
    return {"x": x + random.normal(0, dx, len(x)), "y": y, "g": np.repeat(range(groups), rows)}


def design(table: dict[str, Any]) -> Any:
    return np.column_stack([np.ones(len(table["x"])), table["x"], table["z"]])


def race(
    job: str, peer: str, ours: Callable[[], Any], theirs: Callable[[], Any], same: bool = True
) -> Row:
    """Where both give the `same` numbers, the accuracy is the digits on which they agree."""
    found, expected = (np.hstack([np.ravel(part) for part in run()]) for run in (ours, theirs))
    agreement = ""
    if same:
        gap = np.max(abs(found - expected) / np.maximum(abs(expected), 1e-3))
        agreement = f"agree to {-np.log10(max(gap, 1e-16)):.1f}"
    return Row(job, peer, *best_times(ours, theirs, rounds=5), agreement, target=1)


def rows() -> Iterator[Row]:
    for size in (50, 100_000):
        yield _linear_statistics(size)
        yield _huber(size)
    for size in (30, 20_000):
        yield _errors_in_x(size)
        yield _errors_on_a_surface(size)
    for size in (30, 1000):
        yield _covariance(size)
    yield from (_counts(), _nested(), _profile(), _derived(), _bootstrap())
    yield from (_separate_groups(), _shared_groups(), _figure())


def _linear_statistics(size: int) -> Row:
    table = plane(size)

    def ours() -> Any:
        fit = symlsq.fit(PLANE, table)
        figures = fit.goodness.r_squared, fit.goodness.aic, list(fit.intervals().values())
        return *figures, fit.residuals.leverage, *fit.bands().prediction

    def theirs() -> Any:
        fit = sm.OLS(table["y"], design(table)).fit()
        band = fit.get_prediction().conf_int(obs=True).T
        return fit.rsquared, fit.aic, fit.conf_int(), fit.get_influence().hat_matrix_diag, *band

    return race(f"intervals, R², AIC, leverage, band; {size:,} rows", "statsmodels", ours, theirs)


def _estimates(fit: Any) -> Any:
    return list(fit.parameters.values()), list(fit.stderr.values())


def _theirs(fit: Any) -> Any:
    return fit.params, fit.bse


def _huber(size: int) -> Row:
    table = plane(size)
    return race(
        f"Huber's loss, {size:,} rows",
        "statsmodels",
        lambda: _estimates(symlsq.fit(PLANE, table, loss="huber")),
        lambda: _theirs(sm.RLM(table["y"], design(table)).fit()),
    )


def _covariance(size: int) -> Row:
    table, C = plane(size), 0.5 ** abs(np.subtract.outer(range(size), range(size)))
    return race(
        f"a covariance matrix, {size:,} rows",
        "statsmodels",
        lambda: _estimates(symlsq.fit(PLANE, table, covariance=C, relative_sigma=True)),
        lambda: _theirs(sm.GLS(table["y"], design(table), C).fit()),
    )


def _counts() -> Row:
    table = plane(100) | {"n": 1 + np.arange(100) % 17}
    return race(
        "counts, 100 rows",
        "statsmodels",
        lambda: _estimates(symlsq.fit(PLANE, table, counts="n")),
        lambda: _theirs(sm.GLM(table["y"], design(table), freq_weights=table["n"]).fit()),
    )


def _nested() -> Row:
    table = plane(50)

    def theirs() -> Any:
        small, full = (sm.OLS(table["y"], design(table)[:, :n]).fit() for n in (2, 3))
        return small.aic, full.aic, full.compare_f_test(small)[0]

    def ours() -> Any:
        found = symlsq.compare(["y = a + b*x", PLANE], table)
        return [score.aic for score in found.scores], found.tests[0].statistic

    return race("two models compared, 50 rows", "statsmodels", ours, theirs)


def _errors_in_x(size: int) -> Row:
    table = decay(size, dx=0.05)

    def ours() -> Any:
        options = {"sigma": 0.05, "sigma_x": 0.05, "relative_sigma": True}
        return _estimates(symlsq.fit(DECAY, table, start=START, **options))

    def theirs() -> Any:
        start = list(START.values())
        fit = odr_fit(
            lambda x, p: curve(x, *p), table["x"], table["y"], start, weight_x=400.0, weight_y=400.0
        )
        return fit.beta, fit.sd_beta

    return race(f"errors in x, {size:,} rows", "ODRPACK", ours, theirs)


def _errors_on_a_surface(size: int) -> Row:
    random = np.random.default_rng(0)
    true = random.uniform(0.5, 3, (2, size))
    y = curve(true[0], 3, 0.5) * true[1] + random.normal(0, 0.05, size)
    x, z = measured = true + random.normal(0, 0.05, (2, size))

    def ours() -> Any:
        options = {"sigma": 0.05, "sigma_x": {"x": 0.05, "z": 0.05}, "relative_sigma": True}
        table = {"x": x, "z": z, "y": y}
        return _estimates(symlsq.fit(f"{DECAY}*z", table, start=START, **options))

    def theirs() -> Any:
        start, weights = list(START.values()), {"weight_x": 400.0, "weight_y": 400.0}
        fit = odr_fit(lambda x, p: curve(x[0], *p) * x[1], measured, y, start, **weights)
        return fit.beta, fit.sd_beta

    return race(f"errors in two variables, {size:,} rows", "ODRPACK", ours, theirs)


def _profile() -> Row:
    table = decay(30)

    def ours() -> Any:
        return symlsq.fit(DECAY, table, start=START, sigma=0.05).intervals(0.95, "profile").values()

    def theirs() -> Any:
        fit = (
            Minuit(LeastSquares(table["x"], table["y"], 0.05, curve), **START)
            .migrad()
            .minos(cl=0.95)
        )
        return [fit.values[n] + np.array([e.lower, e.upper]) for n, e in fit.merrors.items()]

    return race("profile intervals, 30 rows", "iminuit", ours, theirs)


def _derived() -> Row:
    table, model = decay(30), lmfit.Model(curve)

    def ours() -> Any:
        fit = symlsq.fit(DECAY, table, start=START, derived="T = log(2)/b")
        return fit.derived["T"].stderr, fit.bands().stderr

    def theirs() -> Any:
        parameters = model.make_params(**START)
        parameters.add("T", expr="log(2)/b")
        fit = model.fit(table["y"], parameters, x=table["x"])
        one_sigma = fit.eval_uncertainty(sigma=1)
        return fit.params["T"].stderr, one_sigma / stats.t.ppf(stats.norm.cdf(1), fit.nfree)

    return race("a derived quantity and a band, 30 rows", "lmfit", ours, theirs)


def _bootstrap() -> Row:
    table = decay(30)
    x, y = table["x"], table["y"]

    def theirs() -> Any:
        best = curve_fit(curve, x, y, list(START.values()))[0]
        draws = np.random.default_rng(0).integers(30, size=(2000, 30))
        return np.quantile(
            [curve_fit(curve, x[k], y[k], best)[0] for k in draws], [0.025, 0.975], 0
        )

    def ours() -> Any:
        return symlsq.fit(DECAY, table, start=START).intervals(method="bootstrap").values()

    return race("bootstrap of 2,000 tables", "curve_fit loop", ours, theirs, same=False)


def _separate_groups() -> Row:
    frame = pd.DataFrame(decay(30, groups=500))

    def theirs() -> Any:
        groups = frame.groupby("g")
        fits = [curve_fit(curve, g["x"], g["y"], list(START.values())) for _, g in groups]
        return np.transpose([p for p, _ in fits]), np.sqrt([C.diagonal() for _, C in fits]).T

    def ours() -> Any:
        return _estimates(symlsq.fit(DECAY, frame, start=START, by="g"))

    return race("500 separate groups", "pandas and curve_fit", ours, theirs)


def _shared_groups() -> Row:
    table = decay(30, groups=8)

    def residuals(p: Any) -> Any:
        heights = np.array([p[f"a_{k}"].value for k in range(8)])
        return curve(table["x"], heights[table["g"]], p["b"].value) - table["y"]

    def theirs() -> Any:
        start = lmfit.create_params(**{f"a_{k}": START["a"] for k in range(8)}, b=START["b"])
        found = lmfit.minimize(residuals, start).params.values()
        return [each.value for each in found], [each.stderr for each in found]

    def ours() -> Any:
        return _estimates(symlsq.fit(DECAY, table, start=START, by="g", shared="b"))

    return race("8 groups with a shared rate", "lmfit", ours, theirs)


def _figure() -> Row:
    import kafe2
    from matplotlib import pyplot

    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    table = decay(30, dx=0.05)

    def ours() -> Any:
        fit = symlsq.fit(DECAY, table, start=START, sigma=0.05, sigma_x=0.05)
        return [len(picture(fit.figure(), "png"))]

    def theirs() -> Any:
        fit = kafe2.XYFit([table["x"], table["y"]], "f: x a=2.5 b=0.4 -> a*exp(-b*x)")
        fit.add_error("x", 0.05)
        fit.add_error("y", 0.05)
        fit.do_fit()
        plot, file = kafe2.Plot(fit), io.BytesIO()
        plot.plot(residual=True)
        plot.figures[0].savefig(file, format="png", dpi=160)
        pyplot.close("all")
        return [file.tell()]

    return race("a fit with errors in x, and its figure", "kafe2", ours, theirs, same=False)
