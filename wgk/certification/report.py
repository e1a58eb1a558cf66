"""`certify` and its report: each criterion's verdict, and whether the clustering is optimal."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

from wgk.certification.answer import MAX_EFFORT, TRIVIAL_METHOD, Answer, AnswerCallback, LowerBound
from wgk.certification.bounds.solver import can_prove_optimality, run_solver
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.certification.criteria import CRITERIA, OPTIMALITY_CRITERIA
from wgk.certification.inputs import build_labelled_clustering
from wgk.certification.serialization import (
    compute_data_hash,
    format_html,
    format_verdict_rows,
    serialize_arrays,
    serialize_number,
    serialize_verdict,
)
from wgk.certification.verdict import Verdict
from wgk.certification.wording import NOT_PROVEN_SENTENCE
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.formatting import format_ratio
from wgk.core.validation import ProgressCallback
from wgk.kmeans.improvement import estimate_improvement_work, find_improvement

QUICK_EFFORT = 0.03  # About a quarter of a second at worst, for interactive requests.
_REPR_EFFORT = 0.1  # Printing a report takes about a second at worst.
MIN_SEARCH_EFFORT = 0.25  # The improvement heuristic gets this much at any lower effort.


class Report(Mapping[str, Verdict]):
    """Whether a clustering is optimal, and each criterion's verdict on it. See `certify`.

    Every result is computed on first access, and cached.

    Attributes
    ----------
    clustering : Clustering
        The clustering under test.
    effort : float
        The work budget of `optimal`, `lower_bound` and the other properties.
    reached : Answer
        The best result of any call to `answer`, even an interrupted one. Reading it does no work.

    Examples
    --------
    >>> import wgk
    >>> report = wgk.certify([[0, 0], [0, 1], [9, 0], [9, 1]], ["a", "a", "b", "b"])
    >>> report.optimal, report.proof, report.lower_bound
    (True, 'variational', 1.0)
    >>> report["nice_ball"].margin
    3.5
    """

    def __init__(self, clustering: Clustering, effort: float = 1.0) -> None:
        self.clustering = clustering
        self.effort = validate_effort(effort)
        self.reached = Answer(clustering, clustering, progress=0.0, effort=0.0)
        self._verdicts: dict[str, Verdict] = {}
        self._answers_by_effort: dict[float, Answer] = {}
        self._improvements_by_work: dict[float, Clustering | None] = {}

    def __getitem__(self, name: str) -> Verdict:
        if name not in self._verdicts:
            self._verdicts[name] = CRITERIA[name](self.clustering)
        return self._verdicts[name]

    def __contains__(self, name: object) -> bool:
        return name in CRITERIA

    def __iter__(self) -> Iterator[str]:
        return iter(CRITERIA)

    def __len__(self) -> int:
        return len(CRITERIA)

    @cached_property
    def instant_proof(self) -> str | None:
        """The first criterion that proves the clustering optimal, or None. It never searches."""
        clustering = self.clustering
        for name, criterion in OPTIMALITY_CRITERIA.items():
            if criterion.explain_inapplicability(clustering):
                continue
            if (name in self._verdicts or criterion.may_hold(clustering)) and self[name].holds:
                return name
        return TRIVIAL_METHOD if clustering.k == 1 or clustering.cost == 0 else None

    @property
    def lower_bound(self) -> float:
        """A lower bound on the inertia of every clustering of this data into k clusters."""
        return self.answer().lower_bound

    @property
    def proof(self) -> str | None:
        """The key in `METHODS` of the method that proves the clustering optimal, or None."""
        return self.instant_proof or self._decide_optimality().proof

    @property
    def cheaper(self) -> Clustering | None:
        """A clustering of the same data with lower inertia, or None if none is found."""
        return None if self.instant_proof else self._decide_optimality().cheaper

    @property
    def optimal(self) -> bool | None:
        """True if proven optimal, False if `cheaper` is better, and otherwise None."""
        return True if self.instant_proof else self._decide_optimality().optimal

    def find_improvement(self, progress: ProgressCallback | None = None) -> Clustering | None:
        """Return a clustering with lower inertia if a fast heuristic finds one. No bound is run."""
        return self._find_improvement_within(self.effort, progress)

    def answer(self, effort: float | None = None, watch: AnswerCallback | None = None) -> Answer:
        """Raise the lower bound and search for better clusterings, until they meet or work ends.

        Parameters
        ----------
        effort : float, optional
            The work budget: 1 is about ten seconds of one core at worst. The default is the
            report's `effort`.
        watch : callable, optional
            Receives an `Answer` after each improvement, and many times a second in between. It may
            raise to stop the solver, and `reached` then keeps the result so far.

        Returns
        -------
        Answer
            Deterministic for a given clustering and effort, because work is counted, not timed.

        Examples
        --------
        >>> import wgk
        >>> wgk.certify([0, 2, 4, 5, 7, 9], [0, 0, 0, 1, 1, 1]).answer(effort=0.1)
        <Answer: Proven optimal: no partition into 2 clusters has inertia below 16.>
        """
        effort = self.effort if effort is None else validate_effort(effort)
        if effort not in self._answers_by_effort:
            self._answers_by_effort[effort] = self._run_solver(effort, watch)
        answer = self._answers_by_effort[effort]
        self.reached = answer.merge_with(self.reached)
        return answer

    def certify_best(self) -> Report:
        """Return a report on the best clustering that `answer` finds, reusing its lower bound."""
        return self.transfer_to_best() if self.answer().cheaper else self

    def transfer_to_best(self) -> Report:
        """Return a report on `reached.best` that keeps every bound so far. This does no work."""
        best = self.reached.best
        report = Report(best, self.effort)
        if not report.instant_proof:
            report.reached = self.reached.restrict_to_best()
            report._improvements_by_work = dict.fromkeys(self._improvements_by_work)
            for effort, answer in self._answers_by_effort.items():
                report._answers_by_effort[effort] = replace(answer, clustering=best, best=best)
        return report

    def select_strongest_criterion(self, guarantee_type: str) -> str | None:
        """Return the applicable criterion of `guarantee_type` with the largest margin, or None."""
        strengths = {
            name: (bool(self[name].holds), margin)
            for name, criterion in CRITERIA.items()
            if criterion.guarantee_type == guarantee_type
            and (margin := self[name].margin) is not None
        }
        return max(strengths, key=strengths.__getitem__, default=None)

    def sentence(self, *, search: bool = True) -> str:
        """Return the result as one sentence. With ``search=False``, only the criteria are used."""
        if self.instant_proof:
            return Answer(self.clustering, self.clustering, self._build_instant_bound()).sentence()
        return self.answer().sentence() if search else NOT_PROVEN_SENTENCE

    def to_dict(self, answer: Answer | None = None) -> dict[str, Any]:
        """Return the report as JSON values, with None for infinite numbers.

        `answer` is a result of this report, such as `reached`. The default is ``answer()``.
        """
        clustering = self.clustering
        answer = answer or self.answer()
        # The verdict's value is None, where `Clustering.gap` would raise, past a size limit.
        gap = self["variational"].value if clustering.sizes.min() > 1 else clustering.gap
        return {
            "n": clustering.n,
            "dim": clustering.dim,
            "k": clustering.k,
            "cost": clustering.cost,
            "gap": serialize_number(gap),
            "optimal": answer.optimal,
            "proof": answer.proof,
            "cheaper_cost": answer.cheaper.cost if answer.cheaper else None,
            "lower_bound": answer.lower_bound,
            "lower_bound_method": answer.method,
            "excess": serialize_number(answer.excess),
            "criteria": {name: serialize_verdict(verdict) for name, verdict in self.items()},
        }

    def certificate(self, answer: Answer | None = None) -> dict[str, Any]:
        """Return `to_dict`, plus all that `verify_certificate` needs besides the data."""
        answer = answer or self.answer()
        clustering = self.clustering
        improvement = answer.cheaper
        return self.to_dict(answer) | {
            "data_sha256": compute_data_hash(clustering),
            "metric": "euclidean" if clustering.distances is None else "precomputed",
            "effort": answer.effort or self.effort,
            "labels": _serialize_labels(clustering),
            "cheaper_labels": _serialize_labels(improvement) if improvement else None,
            "evidence": serialize_arrays(answer.bound.evidence),
        }

    def table(self) -> str:
        """Return the verdicts as a plain-text table, with one criterion per line."""
        return _format_verdict_table(self)

    def __repr__(self) -> str:
        summary = self._format_summary()
        if self.reached.is_best_proven:
            return "\n".join([*summary, "report.table() lists the criteria."])
        return "\n".join([*summary, "", _format_verdict_table(self._select_printable_verdicts())])

    def _repr_html_(self) -> str:
        summary = self._format_summary()
        rows = format_verdict_rows(self._select_printable_verdicts())
        return format_html(summary, rows, "Criteria" if self.reached.is_best_proven else None)

    def _select_printable_verdicts(self) -> dict[str, Verdict]:
        """Return the verdicts, with a placeholder for each that is too slow to compute unasked."""
        return {
            name: self[name]
            if name in self._verdicts
            or criterion.explain_inapplicability(self.clustering)
            or criterion.estimate_work(self.clustering) <= _REPR_EFFORT * WORK_PER_EFFORT
            else Verdict(None, reason=f"It is slow on this data; report[{name!r}] evaluates it.")
            for name, criterion in CRITERIA.items()
        }

    def _get_search_work(self, effort: float) -> float:
        """Return the heuristic's work limit, which is the same for every effort that suffices."""
        work_limit = max(effort, MIN_SEARCH_EFFORT) * WORK_PER_EFFORT
        return min(work_limit, estimate_improvement_work(self.clustering))

    def _find_improvement_within(
        self, effort: float, progress: ProgressCallback | None
    ) -> Clustering | None:
        if self.instant_proof:
            return None
        work_limit = self._get_search_work(effort)
        if work_limit not in self._improvements_by_work:
            improvement = find_improvement(self.clustering, progress, work_limit)
            self._improvements_by_work[work_limit] = improvement
        return self._improvements_by_work[work_limit]

    def _run_solver(self, effort: float, watch: AnswerCallback | None) -> Answer:
        """Run the improvement heuristic, the criteria and then the bound methods."""
        clustering = self.clustering

        def record_answer(answer: Answer) -> None:
            answer = replace(answer, effort=effort)
            self.reached = answer.merge_with(self.reached)
            if watch:
                watch(answer)

        initial_answer = Answer(clustering, clustering, progress=0.0)
        improvement = self._find_improvement_within(effort, lambda _: record_answer(initial_answer))
        incumbent_report = Report(improvement) if improvement else self
        start = Answer(
            clustering, incumbent_report.clustering, incumbent_report._build_instant_bound()
        )
        state = SolverState(start, effort, record_answer)
        if not state.is_converged:
            record_answer(state.to_answer(progress=0.0))
            run_solver(state)
        return replace(state.to_answer(), effort=effort)

    def _decide_optimality(self) -> Answer:
        """Return the answer, skipping the bound methods where they cannot change `optimal`."""
        if self.effort in self._answers_by_effort:
            return self.answer()
        improvement = self.find_improvement()
        if improvement is None and self._can_prove_optimality:
            return self.answer()
        return Answer(self.clustering, improvement or self.clustering)

    @cached_property
    def _can_prove_optimality(self) -> bool:
        return can_prove_optimality(self.clustering, self.effort)

    def _build_instant_bound(self) -> LowerBound:
        """Return the bound that `instant_proof` implies, or the initial bound of 0."""
        proof = self.instant_proof
        if proof is None:
            return LowerBound()
        if self.clustering.k == 1:
            reason = "there is only one cluster"
        elif proof == TRIVIAL_METHOD or math.isinf(ratio := (self[proof].margin or 0) + 1):
            reason = "its inertia is 0"
        else:
            title = CRITERIA[proof].title.lower()
            reason = f"the {title} criterion holds, with separation ratio {format_ratio(ratio)}"
        return LowerBound(self.clustering.cost, proof, reason=reason)

    def _format_summary(self) -> list[str]:
        """Return the two lines above the table, spending at most `_REPR_EFFORT`."""
        clustering = self.clustering
        answer = self._answers_by_effort.get(self.effort)
        if answer is None:
            answer = self.answer(min(self.effort, _REPR_EFFORT)).merge_with(self.reached)
        sentence = answer.sentence()
        if not answer.is_best_proven and self.effort not in self._answers_by_effort:
            sentence += " This is a preliminary result; sentence() spends the full effort."
        return [
            sentence,
            f"n = {clustering.n:,}, k = {clustering.k}, inertia = {clustering.cost:.10g},"
            f" lower bound = {answer.lower_bound:.10g}",
        ]


def _format_verdict_table(verdicts: Mapping[str, Verdict]) -> str:
    name_width = max(map(len, verdicts)) + 1
    lines = []
    for name, holds, *cells in format_verdict_rows(verdicts):
        aligned_cells = map(str.rjust, cells, (11, 11, 9), strict=False)
        lines.append(f"{name:<{name_width}} {holds:<5} {' '.join(aligned_cells)}")
    return "\n".join(lines)


def _serialize_labels(clustering: Clustering) -> list[str]:
    names = [str(name) for name in clustering.names]
    return [names[code] for code in clustering.codes.tolist()]


def validate_effort(effort: object) -> float:
    """Return `effort` as a float, or raise an `InputError` if it is out of range."""
    if (
        isinstance(effort, bool)
        or not isinstance(effort, Real)
        or not 0 < float(effort) <= MAX_EFFORT
    ):
        raise InputError(f"effort must be above 0 and at most {MAX_EFFORT}, not {effort!r}.")
    return float(effort)


def certify(
    clustering: Any, labels: Any = None, *, metric: str = "euclidean", effort: float = 1.0
) -> Report:
    """Test whether a clustering is the global minimum of the k-means inertia.

    The result is one of three: the clustering is proven optimal; it is not optimal, and a better
    one is returned; or a lower bound shows it to be within some percentage of optimal. Nothing is
    computed until the report is read. A warning names a column that dominates by its unit.

    Parameters
    ----------
    clustering : array or DataFrame of shape (n, dim), or Clustering
        The points, one per row. Every column is a coordinate, except a column of labels.
    labels : array of shape (n,), column name, or fitted model
        The cluster of each point, of any type. A model supplies its `labels_`. Omit this if the
        first argument is a `Clustering`.
    metric : {"euclidean", "precomputed"}
        With "precomputed", the first argument is a distance matrix of shape (n, n).
    effort : float
        The work budget for the lower bound. 1 is about ten seconds of one core at worst, and most
        small data sets need a fraction of a second.

    Returns
    -------
    Report
        `sentence()` states the result. `optimal` is True (and `proof` names the method), False
        (and `cheaper` is a clustering with lower inertia) or None. `lower_bound` bounds the optimal
        inertia. `report[name]` is the verdict of one of the `CRITERIA`, and `to_dict()` returns
        everything as JSON values. `answer(effort, watch)` sets another budget or reports progress.

    Raises
    ------
    InputError
        If the points or the labels are invalid.

    Examples
    --------
    >>> import wgk
    >>> points = [[0, 0], [1, 2], [2, 0], [3, 2], [4, 0], [5, 2]]
    >>> report = wgk.certify(points, ["a", "a", "a", "b", "b", "b"])
    >>> report.sentence()
    'Proven optimal: no partition into 2 clusters has inertia below 9.33333.'
    >>> report = wgk.certify(points, [0, 1, 0, 1, 0, 1])
    >>> report.optimal, report.cheaper.labels.tolist()
    (False, [0, 0, 0, 1, 1, 1])
    """
    return Report(build_labelled_clustering(clustering, labels, metric), effort)
