"""Titles, footnotes, empty rows and line ends never change how a file is read."""

import pytest

from tests.io.helpers import TABLES_DIRECTORY, load_dataset
from wgk.io.options import AmbiguityError

LABEL_FILES = {
    "expression_samples.csv": ("expression.tsv", {"transpose": True}),
    "ids_labels.csv": ("ids.csv", {}),
    "qiime_metadata.tsv": ("qiime_distances.tsv", {}),
}
# Below a title, the integer pairs of pandas_int.csv could be one column with decimal commas.
TEXT_TABLES = [
    path
    for path in sorted(TABLES_DIRECTORY.iterdir())
    if path.suffix not in (".json", ".xlsx", ".arff", ".tsp")
    and path.name not in (*LABEL_FILES, "pandas_int.csv")
]
TITLES = {
    "sentence": "Measurements from the field\n",
    "two words and a blank row": "Field survey\n\n",
    "year in a sentence": "Table 1. Survey of plots, spring 2024\nPrepared by the lab; draft\n",
    "key and value": '"Data Source","Some indicators",\n\n"Last Updated Date","2026-01-05",\n\n',
    "caption": "Exported: 2026-01-05 12:30\n",
}
FOOTNOTES = {
    "source": "\nSource: our lab, 2024\n",
    "two notes": "* provisional\nValues were rounded to 2 digits\n\n",
}
CHANGES = {
    **{name: lambda text, title=title: title + text for name, title in TITLES.items()},
    **{name: lambda text, note=note: text + note for name, note in FOOTNOTES.items()},
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "everything": lambda text: "".join([*TITLES.values(), text, *FOOTNOTES.values()]),
}


def summarize_reading(text, labels_text=None, **options):
    """Return the data, or for an ambiguous file the data of each interpretation."""
    try:
        dataset = load_dataset(text, labels_text, **options)
    except AmbiguityError as error:
        alternatives = error.interpretations[:2]
        return [summarize_reading(text, **options | offer.changes) for offer in alternatives]
    clustering = dataset.clustering
    values = clustering.coordinates if clustering.distances is None else clustering.distances
    return values.tolist(), clustering.labels.tolist(), dataset.label_column


@pytest.mark.parametrize("path", TEXT_TABLES, ids=lambda path: path.name)
def test_text_around_table_does_not_change_reading(path):
    text = path.read_text("utf-8-sig")
    expected = summarize_reading(text)
    failures = [
        name for name, change in CHANGES.items() if summarize_reading(change(text)) != expected
    ]
    assert not failures


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", LABEL_FILES)
def test_text_around_labels_does_not_change_reading(name, change):
    table_name, options = LABEL_FILES[name]
    text = (TABLES_DIRECTORY / table_name).read_text()
    labels_text = (TABLES_DIRECTORY / name).read_text()
    expected = summarize_reading(text, labels_text, **options)
    assert summarize_reading(text, CHANGES[change](labels_text), **options) == expected
