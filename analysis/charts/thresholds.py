"""Summing up a table's last axis as "the cautious action from here on, except at..."."""

import pandas as pd


def thresholds(cells: pd.DataFrame, outer: list[str], along: str, cautious: str) -> pd.DataFrame:
    """Return one row for each value of the `outer` columns, from cells that are sorted along all
    axes.
    """
    starts = ~cells.duplicated(outer)
    takes = cells["action"] == cautious
    begun = takes.groupby(starts.cumsum()).cummax()
    table = cells.loc[starts, outer].reset_index(drop=True)
    row = starts.cumsum() - 1

    first = cells[takes].set_index(row[takes]).groupby(level=0).head(1)
    table["threshold"] = first[along].astype("Int64")
    # The call is as close as the nearer of the two decisions on either side of the threshold.
    before = cells[~begun].set_index(row[~begun]).groupby(level=0).tail(1)
    table["margin"] = pd.concat([first["margin"], before["margin"]], axis=1).min(axis=1)
    table["close"] = pd.concat([first["close"], before["close"]], axis=1).eq(True).any(axis=1)

    again = begun & ~takes
    stretch = (again & ~again.shift(fill_value=False)).cumsum()[again]
    spans = cells.assign(row=row, last=starts.shift(-1, fill_value=True))[again].groupby(stretch)
    ends = spans.agg(
        row=("row", "first"), low=(along, "min"), high=(along, "max"), last=("last", "any")
    )
    words = [
        f"{low} up" if last else str(low) if low == high else f"{low} to {high}"
        for _, low, high, last in ends.itertuples(index=False)
    ]
    table["except_at"] = pd.Series(words, ends["row"], dtype=str).groupby(level=0).agg(", ".join)
    return table.fillna({"except_at": ""})
