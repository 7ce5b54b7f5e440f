"""Logistic regression with Wald and likelihood-ratio tests."""

import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentlib.stats.metrics import Array


@dataclass(frozen=True)
class Regression:
    """``terms`` has a row for each feature and for the intercept.

    Its columns are ``estimate, std_error, t, p_value``, then ``odds_per_sd`` (the odds ratio for one standard
    deviation) and ``vif`` (the variance inflation factor).
    """

    terms: pd.DataFrame
    chi_square: float
    p_value: float
    residual_freedom: int
    pseudo_r2: float


def logistic_regression(features: pd.DataFrame, outcome: Array) -> Regression:
    """Fit by maximum likelihood. Constant features are left out, having no estimate.

    If the fit does not converge, as when the features separate a small sample, no term has an estimate.
    """
    from statsmodels.discrete.discrete_model import Logit

    x = features.loc[:, features.std() > 0].astype(float)
    terms = pd.DataFrame(np.nan, [*x, "intercept"], ["estimate", "std_error", "t", "p_value", "odds_per_sd", "vif"])
    fit = None
    with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
        fit = Logit(outcome.astype(float), np.column_stack([x, np.ones(len(x))])).fit(disp=False)
    if not (fit and fit.mle_retvals["converged"]):
        return Regression(terms, np.nan, np.nan, len(x) - len(terms), np.nan)
    terms.iloc[:, :4] = np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues])
    terms["odds_per_sd"] = np.exp(terms.estimate * x.std())
    terms["vif"] = pd.Series(np.diag(np.linalg.pinv(np.atleast_2d(np.corrcoef(x.to_numpy().T)))), x.columns)
    # The null model's likelihood has a closed form. statsmodels would fit it, at the cost of the whole regression.
    counts = np.bincount(outcome.astype(int))
    fit.set_null_options(llnull=float(counts @ np.log(counts / counts.sum())))
    return Regression(terms, float(fit.llr), float(fit.llr_pvalue), int(fit.df_resid), float(fit.prsquared))


def stars(p_value: float) -> str:
    """The usual marks of significance.

    >>> [stars(p) for p in (0.0005, 0.005, 0.02, 0.2)]
    ['***', '**', '*', '']
    """
    return "*" * sum(int(p_value < level) for level in (0.05, 0.01, 0.001))
