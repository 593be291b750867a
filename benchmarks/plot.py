"""The picture of accuracy against speed."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

OURS, PEER, INK = "#1d56c4", "#7b8494", "#1b2230"


def draw(path: Path, speeds: dict[str, float], scores: dict[str, float]) -> None:
    """A system with no measured score is a line at its speed."""
    figure = Figure(figsize=(8, 4.2), dpi=180, layout="constrained")
    axes = figure.subplots()
    for name, speed in speeds.items():
        colour = OURS if name == "adestream" else PEER
        if name in scores:
            axes.scatter(speed, scores[name], s=110, color=colour, zorder=3)
            label: dict[str, Any] = {"xy": (speed, scores[name]), "textcoords": "offset points", "ha": "center"}
            # Ours is labelled above its point and the peers below, so that close points stay readable.
            top, ink = (24, OURS) if colour == OURS else (-19, INK)
            axes.annotate(name, xytext=(0, top), color=ink, weight="bold", **label)
            figures = f"F1 {scores[name]:.3f}, {speed:,.0f} a second"
            axes.annotate(figures, xytext=(0, top - 13), size=9, color=INK, **label)
        else:
            axes.axvline(speed, color=colour, linestyle="--", linewidth=1)
            text = f"{name}\n{speed:,.0f} a second; accuracy not measured"
            axes.annotate(text, (speed, 0.04), (6, 0), ("data", "axes fraction"), "offset points", size=9, color=INK)
    axes.set_xscale("log")
    axes.set_xlim(min(speeds.values()) / 1.6, max(speeds.values()) * 2)
    lowest, highest = min(scores.values()), max(scores.values())
    margin = max(0.05, (highest - lowest) / 2)
    axes.set_ylim(lowest - margin, highest + margin)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("Narratives of about 1 KB a second, on one core (log scale)")
    axes.set_ylabel("Adverse event F1, strict")
    axes.set_title("Accuracy on the ADE-Corpus-V2 test split, against speed", loc="left", weight="bold", color=INK)
    axes.grid(color="#e8eaee")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
