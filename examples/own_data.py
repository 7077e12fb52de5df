"""From a CSV file to a trained network, a picture of its boundary, and a saved file.

    python own_data.py                          # the made-up table beside this script
    python own_data.py FILE LABEL [INPUT ...]   # yours; by default every other column is an input

It needs pandas.
"""

import csv
import sys
from pathlib import Path

import pandas as pd

from micrograd_mlp import MLP, fit, save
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
    X, y = read(path, label, list(inputs))
    net = MLP(X.shape[1], [16, y.nunique()], output="softmax", seed=0)
    history = fit(net, X, y, scale=True, weight_decay=0.002, validation=0.25)
    print(history)
    print("On the rows that were held out:", history.validation_scores, sep="\n")

    # The scaling is folded into the weights, so the saved network takes rows as they are.
    print(f"Wrote {save(net, 'own_data.json')}, whose outputs are {', '.join(net.classes)}")
    if X.shape[1] == 2:
        plot_boundary(net, X, y, lines=False).figure.savefig("own_data.png")
        print("Wrote own_data.png")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:] or [str(Path(__file__).with_name("seedlings.csv")), "outcome"])
    except (ValueError, OSError, csv.Error) as error:
        sys.exit(f"own_data.py: {error}")
