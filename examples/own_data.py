"""From a CSV file to a trained network, a picture of its boundary, and a saved file.

    python own_data.py                          # the made-up table beside this script
    python own_data.py FILE LABEL [INPUT ...]   # yours; by default every other column is an input

It needs pandas.
"""

import csv
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from micrograd_mlp import MLP, Layer, fit, save
from micrograd_mlp.tables import as_table
from micrograd_mlp.viz import plot_boundary


def read(path: str, label: str, inputs: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    # With the header read as a row, a line with too many cells is an error, and shifts nothing.
    cells = pd.read_csv(path, sep=None, engine="python", header=None, encoding="utf-8-sig")
    cells = cells.dropna(how="all").dropna(how="all", axis="columns")
    table = cells[1:].set_axis(cells.iloc[0].str.strip(), axis="columns")
    for name in [label, *inputs]:
        if name not in table:
            raise ValueError(f"there is no column {name!r}, only {', '.join(map(repr, table))}")
    X = table[inputs] if inputs else table.drop(columns=label)
    numbers = X.apply(pd.to_numeric, errors="coerce")
    as_table(numbers.astype(object).fillna(X), path)  # names the column of a word or an empty cell
    as_table(table[label].where(table[label].isna(), 0), path)
    labels = table[label].str.strip()
    if not (lone := labels.drop_duplicates(keep=False)).empty:
        raise ValueError(f"only one row has {lone.iloc[0]!r} in column {label!r}: is it mistyped?")
    return numbers, labels


def main(path: str, label: str, *inputs: str) -> None:
    X, labels = read(path, label, list(inputs))
    y, classes = pd.factorize(labels, sort=True)
    held_out = np.random.default_rng(0).permutation(len(X)) < len(X) / 4
    train = ~held_out

    # Scale by the training rows alone, so that the held-out ones stay unseen.
    mean, spread = X[train].mean(), X[train].std().replace(0, 1)
    scaled = (X - mean) / spread
    net = MLP(X.shape[1], [16, len(classes)], output="softmax", seed=0)
    history = fit(
        net, scaled[train], y[train], weight_decay=0.002, validation=(scaled[held_out], y[held_out])
    )
    print(history)

    # Scaling is a linear layer. With it in front, the saved network takes rows as they are.
    scaling = Layer.from_weights(np.diag(1 / spread), -mean / spread, activation="linear")
    whole = MLP.from_layers([scaling, *net.layers])
    print(f"Wrote {save(whole, 'own_data.json')}, whose outputs are {', '.join(classes)}")
    if X.shape[1] == 2:
        plot_boundary(whole, X, y, lines=False).figure.savefig("own_data.png")
        print("Wrote own_data.png")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:] or [str(Path(__file__).with_name("seedlings.csv")), "outcome"])
    except (ValueError, OSError, csv.Error) as error:
        sys.exit(f"own_data.py: {error}")
