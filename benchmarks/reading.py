"""Reading and writing a table, against pandas."""

import io
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measurement import Measurement, measure_seconds
from wgk.io.dataset import read_dataset
from wgk.io.labelled_table import export_labelled_table
from wgk.io.options import DataSource, InputFile


def make_tables(row_count=1_000_000):
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(row_count, 2)), columns=["u", "v"])
    codes = rng.integers(3, size=row_count)
    species = np.array(["setosa", "versicolor", "virginica"])[codes]
    return {
        "two features and a label": features.assign(label=codes),
        "four digits, ids and text labels": features.round(3).assign(
            id=range(row_count), label=species
        ),
    }


def read_with_wgk(content):
    return read_dataset(DataSource(InputFile("table.csv", content)))


def read_with_pandas(content):
    return pd.read_csv(io.BytesIO(content))


def measure_reading():
    for description, table in make_tables().items():
        content = table.to_csv(index=False).encode()
        yield Measurement(
            f"reading 1,000,000 rows into a `Clustering`: {description}",
            measure_seconds(partial(read_with_wgk, content)),
            "`pandas.read_csv`",
            measure_seconds(partial(read_with_pandas, content)),
        )
    dataset = read_with_wgk(content)
    yield Measurement(
        "writing those rows back with labels",
        measure_seconds(partial(export_labelled_table, dataset, dataset.clustering)),
        "`to_csv`",
        measure_seconds(table.to_csv),
    )


PARTS = {"reading": measure_reading}
