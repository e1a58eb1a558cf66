"""The explanations on the Seeding page."""

from wgk.core.clustering import Clustering

# The keys are those of `SEEDING_METHODS`.
METHOD_DESCRIPTIONS = {
    "kmeans++": "Weights each point by its squared distance to the nearest seed.",
    "residual": "The same, minus the smallest squared distance in the data.",
    "random": "Any k points, uniformly.",
    "greedy": "Draws several candidates by k-means++, and keeps the one with the lowest inertia.",
}


def build_term_rows(
    clustering: Clustering, *, has_lower_bound: bool, has_exact_value: bool, run_count: int
) -> list[tuple[str, str]]:
    """Return each term of the probability chart with its meaning for `clustering`."""
    lower_bound_meaning = "Not shown: it is proven only for plain k-means++."
    if has_lower_bound:
        lower_bound_meaning = "Another lower bound, which is proven at any gap and any k."
    exact_meaning = "This scene has too many sequences of seeds to sum exactly."
    if has_exact_value:
        exact_meaning = "The exact value is a sum over every sequence of seeds."
    return [
        (
            "Seeds",
            "The initial centroids. k-means++ draws each with probability proportional to its"
            " squared distance to the nearest seed so far.",
        ),
        ("Seeding probability", f"That each cluster gets one seed. {exact_meaning}"),
        (
            "Seeding bound",
            "The Wide Gap paper's lower bound on that probability. It depends only on"
            f" k = {clustering.k} and the size of the smallest cluster,"
            f" m = {clustering.sizes.min()}.",
        ),
        ("Proven lower bound", lower_bound_meaning),
        (
            "Recovery probability",
            "That k-means then converges to these clusters. It can do so after a miss, or fail"
            f" after a hit. From {run_count} runs; error bars are 95% confidence intervals.",
        ),
    ]
