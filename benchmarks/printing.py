"""Tables as Markdown."""

import pandas as pd


def print_table(title: str, table: pd.DataFrame) -> None:
    rows = [["", *table.columns], ["---"] * (len(table.columns) + 1), *table.itertuples()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n", flush=True)
