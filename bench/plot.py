"""Plot recall against latency from the figures that `bench.speed --save` wrote."""

import argparse
import json
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

OURS, PEER = "#0b6e4f", "#666666"


def draw(figures: dict[str, dict[str, float]], title: str) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for rank, (name, entry) in enumerate(sorted(figures.items(), key=lambda item: item[1]["query p50 ms"])):
        point, colour = (entry["query p50 ms"], entry["R@10"]), OURS if name.startswith("recalld") else PEER
        axes.scatter(*point, color=colour, zorder=2)
        # Neighbours are labelled above and below in turn, so that close points stay legible.
        label, lift = f"{name}\n{point[1]:.1f} in {point[0]:,.1f} ms", -26 if rank % 2 else 8
        axes.annotate(label, point, xytext=(0, lift), textcoords="offset points", ha="center", color=colour, size=9)
    axes.set(xscale="log", xlabel="Query p50, ms (log scale)", ylabel="R@10, %", ylim=(30, 100), title=title)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("--output", type=Path, default=Path("docs/recall-latency.svg"))
    parser.add_argument("--title", default="Recall against latency, LoCoMo conv-26, no LLM")
    arguments = parser.parse_args()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "recalld"}):
        draw(json.loads(arguments.figures.read_text()), arguments.title).savefig(
            arguments.output, metadata={"Date": None}
        )


if __name__ == "__main__":
    main()
