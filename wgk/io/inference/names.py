"""What the words of a column name say about the column's role."""

import re

# In order of priority: the output of a clustering comes before a ground truth.
LABEL_WORDS = ("label", "cluster", "class", "species", "target", "group")
R_INDEX_NAMES = ("X", "X1")  # What R calls an unnamed column when it reads a file back.

_SUBJECT = "sample|subject|patient|participant|respondent|customer|account|user|case|item|code|zip"
_METHOD = r"\w*clust\w*|kmean|kmedoid|partition|leiden|louvain|h?dbscan|gmm"
_LABEL = "|".join(LABEL_WORDS)

# Each pattern is searched for in the output of `normalize_name`.
ID = r"\b(id|uuid|rowname|rownum|rowid|idx)\b|^(row( (name|num|number|no))?|index|no|nr)$"
ID += r"|^(unnamed \d+|level 0|#|\.\.\.1)$"
SUBJECT = rf"^(?!.*\bper\b).*\b({_SUBJECT})$"
POSSIBLE_ID = rf"\b(\w*id|index|no|nr|num|number|key|obs?|observation|record|name)$|{SUBJECT}"
DATE = r"\b(date|timestamp)\b"
TIME = rf"^(?!.*(\bper\b|/)).*(\b(year|yr)\b|year$|{DATE})"
MEASURE = r"\b(size|count|richness|distance|dist|score|total|n)\b"
METHOD = rf"^(?!.*{MEASURE}).*\b({_METHOD})\b"
POSSIBLE_LABEL = r"\b(\w*label\w*|segment|category|type|pred\w*|truth|assign\w*|membership)\b"
POSSIBLE_LABEL += rf"|\b(community|{_METHOD})\b"
LABEL_SUFFIX = rf"\b({_LABEL}|id|no|nr|num|number|code|before)$"  # Unlike label_confidence.
AXIS = r"^[xyz]( \d+)?$"


def normalize_name(name: str) -> str:
    """Return the words of `name` in lower case, with label and id words in the singular.

    Examples
    --------
    >>> [normalize_name(name) for name in ("KMeans_labels", "CustomerID", "fit.clusterid2")]
    ['kmean label', 'customer id', 'fit cluster id 2']
    """
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    text = " ".join(re.findall(r"[^\W\d_]+|\d+|/", spaced_name.casefold()))
    text = re.sub(rf"\b({_LABEL}|{_SUBJECT})(ids?|no|num)\b", r"\1 \2", text)
    text = re.sub(r"\bk (?=mean|medoid)", "k", text)
    text = re.sub(rf"\b({_LABEL}|id|kmean|size|count|distance|score|name)e?s\b", r"\1", text)
    return name if name in ("#", "...1") else text


def match_name(name: str, *patterns: str) -> bool:
    """Return whether `name` matches any of the patterns of this module."""
    return re.search("|".join(patterns), normalize_name(name)) is not None


def rank_label_name(name: str) -> tuple[int, int] | None:
    """Return a sort key for a name with a label word, lower for likelier labels, or else None.

    The key is the word's index in `LABEL_WORDS`, then 0 for the exact word, 1 for another spelling
    of it, and 2 for a longer name.
    """
    words = normalize_name(name).split()
    for priority, word in enumerate(LABEL_WORDS):
        if word in words:
            return priority, 0 if name == word else 1 if words == [word] else 2
    return None


def is_clustering_name(name: str) -> bool:
    """Return whether `name` has "label" or "cluster". The other label words have other senses."""
    return match_name(name, r"\b(label|cluster)\b")


def is_role_name(name: str) -> bool:
    """Return whether `name` is a usual name for labels, ids or an axis."""
    if match_name(name, AXIS):
        return True
    is_role = match_name(name, rf"\b({_LABEL})\b", ID, POSSIBLE_ID, POSSIBLE_LABEL)
    return is_role and not any(map(str.isdigit, name))


def clean_text(cell: str) -> str:
    """Collapse whitespace, and remove the apostrophe that `escape_cells` puts before a formula."""
    return re.sub(r"^'(?='*[-=+@])", "", " ".join(cell.split()))
