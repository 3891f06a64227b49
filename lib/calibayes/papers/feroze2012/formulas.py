"""The estimators and risks as SymPy expressions, and the audit that each prior's chapter runs on them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import sympy as sp
from sympy.printing.latex import LatexPrinter

from calibayes.errorfn.losses import LOSSES, RULES
from calibayes.errorfn.posterior import Posterior
from calibayes.errorfn.priors import Prior
from calibayes.papers.feroze2012.brute_force import BruteForce, LogPrior, typical_sample

n, beta = sp.symbols("n beta", positive=True)
G, psi = sp.Function("G"), sp.Function("psi")

# The least size at which every rule exists, a middling one, and one that reaches the large-sample series.
_SIZES = (3, 12, 200)
_TOLERANCE = 1e-9


def closed_forms(alpha: sp.Expr) -> dict[str, tuple[sp.Expr, sp.Expr]]:
    """For each loss, the estimate and its posterior risk in terms of α, β and G(a) = Γ(a + ½)/Γ(a)."""
    half, root = sp.S.Half, sp.sqrt(beta)
    # Held back from simplification, so that α is printed as one fraction.
    shape = sp.UnevaluatedExpr(sp.together(alpha))

    def ratio(shift: sp.Expr) -> sp.Expr:
        return G(alpha - shift if alpha.is_Symbol else sp.together(alpha - shift))

    return {
        "squared_error": (ratio(0) / root, (shape - ratio(0) ** 2) / beta),
        "quadratic": (ratio(1) / root, 1 - ratio(1) ** 2 / sp.together(alpha - 1)),
        "entropy": (ratio(half) / root, psi(sp.together(alpha)) / 2 - sp.log(ratio(half))),
        "precautionary": (sp.sqrt(shape) / root, 2 / root * (sp.sqrt(shape) - ratio(0))),
    }


def spell_out(expression: sp.Expr) -> sp.Expr:
    """Replace G and ψ by their definitions."""
    return (
        expression.doit().replace(G, lambda a: sp.gamma(a + sp.S.Half) / sp.gamma(a)).replace(psi, sp.digamma)
    )


class _Printer(LatexPrinter):  # type: ignore[misc]
    """Writes a − b, never −b + a."""

    def _as_ordered_terms(self, expr: sp.Expr, order: str | None = None) -> list[sp.Expr]:
        return sorted(expr.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())


def typeset(alpha: sp.Expr) -> str:
    """The four estimates δ and posterior risks ρ, as TeX narrow enough for a phone."""
    tex = _Printer({"ln_notation": True}).doprint
    lines = [
        rf"&\text{{{RULES[loss].title} loss}}\\ &\quad\delta = {tex(estimate)}\\ "
        rf"&\quad\rho = {tex(risk)}"
        for loss, (estimate, risk) in closed_forms(alpha).items()
    ]
    return r"\begin{aligned}" + r"\\[1ex]".join(lines) + r"\end{aligned}"


@dataclass(frozen=True)
class Check:
    """The outcome of one comparison, with a sentence that reports it."""

    agrees: bool
    evidence: str


def audit(prior: Prior, log_prior: LogPrior, alpha: sp.Expr, **hyper: float) -> dict[str, Check]:
    """Compare the library and the typeset formulas with brute force.

    Parameters
    ----------
    prior
        The library's prior.
    log_prior
        The log of its density, written out independently.
    alpha
        The posterior's shape, in terms of ``n`` and of the symbols named in ``hyper``.

    Returns
    -------
    dict
        A check of the ``"posterior"`` and one of each loss, under names fit for a claim's id.
    """
    gaps: dict[str, list[float]] = {name: [] for name in ("posterior", *LOSSES)}
    for size in _SIZES:
        x = typical_sample(size, omega=1.5)
        post, direct = Posterior(size, x @ x, prior), BruteForce(x, log_prior)
        points = post.ppf([0.01, 0.25, 0.5, 0.75, 0.99])
        gaps["posterior"].extend(post.pdf(points) / direct.pdf(points) - 1)
        values = {symbol: hyper[symbol.name] for symbol in alpha.free_symbols - {n}}
        values |= {n: size, beta: float(x @ x + prior.d)}
        exact_values = {symbol: sp.Float(value, 30) for symbol, value in values.items()}
        for loss, forms in closed_forms(alpha).items():
            shown = [float(spell_out(form.xreplace(exact_values))) for form in forms]
            found = np.array([shown, [post.estimate(loss), post.risk(loss)]])
            gaps[loss].extend((found / direct.minimise(loss) - 1).ravel())
    checks = {}
    for name, relative in gaps.items():
        worst = np.max(np.abs(relative))
        subject = (
            "The density matches prior times likelihood, normalised by quadrature,"
            if name == "posterior"
            else "The estimate and its risk match direct minimisation of the expected loss"
        )
        evidence = f"{subject} for n = 3, 12 and 200. The largest relative gap is {worst:.0e}."
        checks[name.replace("_", "-")] = Check(bool(worst < _TOLERANCE), evidence)
    return checks
