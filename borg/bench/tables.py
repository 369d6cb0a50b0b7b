"""Results as tables of text."""

from collections.abc import Iterator

from borg.bench.results import Figure, Result, Row

CURVE, CALIBRATION = "Hits against false matches", "Calibration"
PLOTTED = (CURVE, CALIBRATION)


def cell(value: str | float | None) -> str:
    return "" if value is None else value if isinstance(value, str) else f"{value:,.10g}"


def figure_row(name: str, figure: Figure) -> Row:
    interval = figure.interval and " to ".join(map(cell, figure.interval))
    return {"figure": name, "measured": figure.value, "95% interval": interval, "cases": figure.count}


def grid(rows: list[Row]) -> list[list[str]]:
    """A header and the rows, without the columns that are empty throughout."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [name for name in names if any(cell(row.get(name)) for row in rows)]
    return [columns, *([cell(row.get(name)) for name in columns] for row in rows)]


def details(result: Result) -> Iterator[tuple[str, list[Row]]]:
    """The tables to print. The others are drawn as plots."""
    return ((title, rows) for title, rows in result.tables.items() if rows and title not in PLOTTED)


def as_text(result: Result) -> str:
    import pandas as pd

    figures = [figure_row(name, figure) | dict(figure.baselines) for name, figure in result.figures.items()]
    parts = list(result.notes)
    for title, rows in [("", figures), *details(result)]:
        header, *body = grid(rows)
        parts.append(f"{title}\n{pd.DataFrame(body, columns=header).to_string(index=False)}".strip("\n"))
    return "\n\n".join(parts)
