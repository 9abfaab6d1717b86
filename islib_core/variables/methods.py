"""The twelve methods of the paper's Table 4. To add one, write its function and list it here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from islib_core.progress import Progress
from islib_core.variables import embedded, filters
from islib_core.variables.counting import Judge, curved_errors, forest_errors
from islib_core.variables.problem import Problem, Ranked
from islib_core.variables.settings import MethodName
from islib_core.variables.wrappers import Forest, Lasso, backward, forward

Ranker = Callable[[Problem, Progress], Ranked]


@dataclass(frozen=True)
class Method:
    """A way to rank inputs.

    Attributes:
        score: What its scores measure.
        seconds: Roughly how long it takes: a fixed time, and a time for each candidate input.
        judge: For a method that sees curved effects, a model that can use them. Ridge always
            judges too, and the better of the two sets the count.
        reach: How many times the maximum lag it looks back.
    """

    title: str
    score: str
    rank: Ranker
    seconds: tuple[float, float] = (0.1, 0.001)
    judge: Judge | None = None
    reach: int = 1


def _causal(name: str, problem: Problem, progress: Progress) -> Ranked:
    """Importing tigramite takes a second, which the other methods should not pay."""
    return getattr(import_module("islib_core.variables.causal.methods"), name)(problem, progress)


_PARTIAL = "Partial correlation"
_GAIN = "Share of variance that it explains beyond those above"
_LOSS = "Share of variance unexplained without it"

METHODS: dict[MethodName, Method] = {
    "pcmci": Method("PCMCI", _PARTIAL, partial(_causal, "pcmci"), (0.3, 0.0025), reach=2),
    "pc-stable": Method("PC-stable", _PARTIAL, partial(_causal, "pc_stable")),
    "pcmci-cmi": Method(
        "PCMCI with mutual information",
        "Conditional mutual information (nats)",
        partial(_causal, "pcmci_cmi"),
        (2, 0.004),
        curved_errors,
        reach=2,
    ),
    "pearson": Method("Pearson correlation", "Correlation", filters.pearson),
    "spearman": Method("Spearman correlation", "Rank correlation", filters.spearman),
    "mutual-information": Method(
        "Mutual information",
        "Mutual information (nats)",
        filters.mutual_information,
        judge=curved_errors,
    ),
    "forward-lasso": Method("Forward Lasso", _GAIN, partial(forward, Lasso)),
    "forward-forest": Method(
        "Forward forest", _GAIN, partial(forward, Forest), (3, 0.003), forest_errors
    ),
    "backward-lasso": Method("Backward Lasso", _LOSS, partial(backward, Lasso)),
    "backward-forest": Method(
        "Backward forest", _LOSS, partial(backward, Forest), (3, 0.006), forest_errors
    ),
    "lasso": Method("Lasso", "Size of the z-scored coefficient", embedded.lasso),
    "forest": Method("Random forest", "Importance", embedded.forest, (2, 0.005), forest_errors),
}
