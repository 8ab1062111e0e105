"""Draws the benchmark's ratios: chart.py OUTPUT.png REPORT.md... Needs matplotlib.

Each table of warm searches in the reports becomes a row, and each of its cells a dot.
"""

import re
import statistics
import sys
from pathlib import Path

import matplotlib.pyplot as plt

FLOOR, AIM = 2, 4
SUITES = ("core", "wide", "filters", "shapes", "expansions")


def ratios(section: str) -> list[float]:
    """Returns the first column of ratios in a section's table of searches."""
    table = re.search(r"^\| Mode .*\n(\|.*\n)+", section, re.MULTILINE)
    if not table:
        return []
    header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table[0].splitlines())
    column = header.index("ratio")
    return [float(row[column][:-1]) for row in rows if row[column].endswith("x")]


def read(reports: list[str]) -> dict[str, list[float]]:
    tables = {}
    for report in reports:
        for section in Path(report).read_text().split("## ")[1:]:
            name = section.partition("\n")[0]
            suite, cells = name.partition("/")[0], ratios(section)
            if cells and suite in SUITES and name != "core/others":
                tables[name] = cells
    return tables


def draw(tables: dict[str, list[float]], output: str) -> None:
    figure, axes = plt.subplots(figsize=(9, 1.5 + 0.38 * len(tables)), layout="constrained")
    for row, cells in enumerate(tables.values()):
        heights = [row + 0.4 * (i / len(cells) - 0.5) for i in range(len(cells))]
        axes.scatter(cells, heights, s=14, alpha=0.7, c=["tab:red" if cell < FLOOR else "tab:blue" for cell in cells])
        axes.plot(statistics.geometric_mean(cells), row, "k|", markersize=18, markeredgewidth=2.5)
    for ratio, style in ((1, "-"), (FLOOR, ":"), (AIM, "--")):
        axes.axvline(ratio, color="grey", linestyle=style, linewidth=1, zorder=0)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(tables)), list(tables))
    axes.invert_yaxis()
    axes.set_title("Tarn's search speed over the better of Lucene and Tantivy")
    axes.set_xlabel(f"A dot is a cell, red if under {FLOOR}x. A bar is a table's geometric mean.")
    figure.savefig(output, dpi=100)


if __name__ == "__main__":
    draw(read(sys.argv[2:]), sys.argv[1])
