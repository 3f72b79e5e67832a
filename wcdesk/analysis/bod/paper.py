"""The paper's estimators. Each learns once from the training rows and estimates the scored ones."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.samples import Samples
from wcdesk.analysis.stats import neural
from wcdesk.model.quantities import quantity_name
from wcdesk.model.value import Floats, Ints

ENTER, LEAVE = 0.05, 0.10
VARIANCE_HELD = 0.95
SHAPES = ((1, 64), (2, 32), (2, 64), (3, 64))  # Hidden layers and their width.
TRIAL_EPOCHS = 40


@dataclass(frozen=True)
class TrainTestSplit:
    """Complete inputs, none of them constant in training. The training rows are in the order to learn in."""

    names: tuple[str, ...]
    inputs: Floats
    bod: Floats
    scored_inputs: Floats


@dataclass(frozen=True)
class RegressionFit:
    estimates: Floats
    predictors: int
    terms: tuple[str, ...] = ()
    sizes: tuple[float, ...] = ()
    coefficients: tuple[float, ...] = ()
    explained: tuple[float, ...] = ()


def split_of(samples: Samples, target: str, training: Ints, scored: Ints, lags: bool) -> TrainTestSplit:
    """A blank takes the latest earlier value, and BOD's earlier values are the latest that are known."""
    table = pd.DataFrame(np.column_stack([samples.inputs, samples.credible])).ffill().to_numpy()
    table = np.vstack([np.full(table.shape[1], np.nan), table])

    def earlier(days: int) -> Floats:
        return table[np.searchsorted(samples.days, samples.days - days, side="right")]

    today = list(map(quantity_name, samples.keys))
    names, parts = list(today), [table[1:, :-1]]
    for back in (1, 2) if lags else ():
        late = samples.lab_days + back - 1
        names += [*(f"{name} (t-{back})" for name in today), f"{target} (t-{late})"]
        parts += [earlier(back)[:, :-1], earlier(late)[:, -1:]]
    inputs = pd.DataFrame(np.hstack(parts))
    inputs = inputs.loc[:, inputs.iloc[training].nunique() > 1]
    complete = inputs.fillna(inputs.iloc[training].median()).to_numpy()
    kept = tuple(names[column] for column in inputs.columns)
    return TrainTestSplit(kept, complete[training], samples.credible[training], complete[scored])


def ratio(split: TrainTestSplit, cod: str) -> RegressionFit:
    column = split.names.index(cod)
    factor = float(split.bod.mean() / split.inputs[:, column].mean())
    return RegressionFit(factor * split.scored_inputs[:, column], 1, (cod,), (factor,))


def _standardised(split: TrainTestSplit) -> Floats:
    return (split.inputs - split.inputs.mean(axis=0)) / split.inputs.std(axis=0)


def _regression(split: TrainTestSplit, columns: list[int], axes: Floats) -> RegressionFit:
    """Least squares on these combinations of the standardised columns, as an equation in their own units."""
    design = _standardised(split)[:, columns] @ axes.T
    slopes = (
        np.linalg.lstsq(design, split.bod - split.bod.mean())[0] @ axes / split.inputs.std(axis=0)[columns]
    )
    intercept = split.bod.mean() - split.inputs.mean(axis=0)[columns] @ slopes
    terms = tuple(split.names[column] for column in columns)
    estimates = intercept + split.scored_inputs[:, columns] @ slopes
    return RegressionFit(estimates, len(axes), terms, coefficients=(intercept, *slopes))


def stepwise(split: TrainTestSplit) -> RegressionFit:
    """Add the input with the best partial F test, drop any that no longer earns its place, and repeat."""
    from scipy.special import fdtrc

    inputs = _standardised(split)
    bod = split.bod - split.bod.mean()
    gram, moments, total = inputs.T @ inputs, inputs.T @ bod, bod @ bod

    def unexplained(columns: list[int]) -> float:
        slopes = np.linalg.lstsq(gram[np.ix_(columns, columns)], moments[columns], rcond=1e-10)[0]
        return max(total - moments[columns] @ slopes, 1e-10 * total)

    def p_value(column: int, others: list[int]) -> tuple[float, float]:
        """With the negated F statistic, which still ranks inputs whose p-values round to zero."""
        freedom = len(bod) - len(others) - 2
        statistic = max(unexplained(others) / unexplained([*others, column]) - 1, 0) * freedom
        return (fdtrc(1, freedom, statistic) if freedom > 0 else 1.0), -statistic

    kept: list[int] = []
    visited = set()
    while (state := frozenset(kept)) not in visited:
        visited.add(state)
        outside = {c: p_value(c, kept) for c in range(len(gram)) if c not in kept}
        if outside and min(outside.values())[0] < ENTER:
            kept.append(min(outside, key=outside.__getitem__))
        inside = {c: p_value(c, [other for other in kept if other != c]) for c in kept}
        if inside and max(inside.values())[0] > LEAVE:
            kept.remove(max(inside, key=inside.__getitem__))
    return _regression(split, kept, np.eye(len(kept)))


def principal_components(split: TrainTestSplit) -> RegressionFit:
    inputs = _standardised(split)
    _, strengths, axes = np.linalg.svd(inputs, full_matrices=False)
    explained = strengths**2 / np.sum(strengths**2)
    count = int(np.searchsorted(np.cumsum(explained), VARIANCE_HELD)) + 1
    fitted = _regression(split, list(range(inputs.shape[1])), axes[:count])
    return replace(fitted, sizes=(count,), explained=tuple(explained))


def network(split: TrainTestSplit, epochs: int = 2000) -> RegressionFit:
    """Each shape gets a short trial and the best is trained in full. The last fifth of training judges."""
    from torch import nn

    low, span = split.inputs.min(axis=0), np.ptp(split.inputs, axis=0)
    inputs, bod = (split.inputs - low) / span, (split.bod[:, None] - split.bod.min()) / np.ptp(split.bod)
    cut = int(len(bod) * 0.8)

    def trained(layers: int, width: int, most: int) -> neural.Trained:
        def build() -> nn.Module:
            sizes = [inputs.shape[1], *[width] * (layers - 1)]
            hidden = [part for size in sizes for part in (nn.Linear(size, width), nn.ReLU(), nn.Dropout(0.3))]
            return nn.Sequential(*hidden, nn.Linear(width, 1))

        parts = (inputs[:cut], bod[:cut]), (inputs[cut:], bod[cut:])
        return neural.train(build, *parts, epochs=most, patience=100, batch=32, rate=0.001)

    def trial(shape: tuple[int, int]) -> float:
        return float(np.mean((trained(*shape, TRIAL_EPOCHS).predict(inputs[cut:]) - bod[cut:]) ** 2))

    shape = min(SHAPES, key=trial)
    best = trained(*shape, epochs)
    estimates = best.predict((split.scored_inputs - low) / span)[:, 0] * np.ptp(split.bod) + split.bod.min()
    return RegressionFit(estimates, inputs.shape[1], sizes=(*shape, best.epochs))
