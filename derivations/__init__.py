"""Machine-learning mathematics, derived step by step and proved.

>>> from derivations import bernoulli_entropy, sigmoid_derivative
>>> bernoulli_entropy(0.5, unit="bits")
1
>>> sigmoid_derivative.status
'proved'

Every name is imported on first use. The NumPy functions are in `derivations.arrays`.
`derivations.topics.LIBRARY` lists all the built-in derivations, and any can be imported from here.
"""

import typing as _typing

if _typing.TYPE_CHECKING:
    from .engine.derivation import Derivation, RefutedStep, Step, derive, differentiate
    from .engine.numpy import check_gradient, to_numpy
    from .engine.prover.checker import check
    from .engine.prover.verdict import Verdict
    from .engine.reading.readings import from_latex
    from .engine.syntax.errors import FormulaError
    from .scores import auc, average_precision, confusion, log_loss, roc_curve
    from .topics.divergence import cross_entropy, gibbs_inequality, kl_divergence, kl_identity
    from .topics.entropy import (
        bernoulli_entropy,
        bernoulli_entropy_derivative,
        bernoulli_entropy_maximum,
        entropy,
        entropy_of_bernoulli,
        information,
        uniform_entropy,
    )
    from .topics.expectation import bernoulli, bernoulli_mean, expectation
    from .topics.metrics import (
        accuracy,
        f1,
        f1_in_counts,
        false_positive_rate,
        precision,
        recall,
        specificity,
    )
    from .topics.roc import auc_as_ranking
    from .topics.sigmoid import (
        binary_cross_entropy,
        binary_gradient,
        sigmoid,
        sigmoid_derivative,
        stable_binary_loss,
    )
    from .topics.softmax import (
        categorical_cross_entropy,
        softmax,
        softmax_gradient,
        softmax_jacobian,
    )
else:  # Hidden from type checkers, which would otherwise accept any name.

    def __getattr__(name: str) -> object:
        from importlib import import_module

        from .engine.exports import exported

        if name in _SUBMODULES:
            return import_module(f".{name}", __name__)
        if name not in __all__ and not name.startswith("_"):  # Python and Jupyter probe for those.
            from .topics import LIBRARY

            if name in LIBRARY:
                return LIBRARY[name]
        return exported(__name__, name)

    def __dir__() -> list[str]:
        return [*__all__, *_SUBMODULES]


_SUBMODULES = ("arrays", "scores", "topics")

__all__ = [
    "Derivation",
    "FormulaError",
    "RefutedStep",
    "Step",
    "Verdict",
    "accuracy",
    "auc",
    "auc_as_ranking",
    "average_precision",
    "bernoulli",
    "bernoulli_entropy",
    "bernoulli_entropy_derivative",
    "bernoulli_entropy_maximum",
    "bernoulli_mean",
    "binary_cross_entropy",
    "binary_gradient",
    "categorical_cross_entropy",
    "check",
    "check_gradient",
    "confusion",
    "cross_entropy",
    "derive",
    "differentiate",
    "entropy",
    "entropy_of_bernoulli",
    "expectation",
    "f1",
    "f1_in_counts",
    "false_positive_rate",
    "from_latex",
    "gibbs_inequality",
    "information",
    "kl_divergence",
    "kl_identity",
    "log_loss",
    "precision",
    "recall",
    "roc_curve",
    "sigmoid",
    "sigmoid_derivative",
    "softmax",
    "softmax_gradient",
    "softmax_jacobian",
    "specificity",
    "stable_binary_loss",
    "to_numpy",
    "uniform_entropy",
]
