"""Draws the papers' figures. A path's suffix picks the format."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsloom.errors import NewsloomError
from newsloom.evaluation.extra import require

if TYPE_CHECKING:
    from newsloom.evaluation.gold.statistics import Cut, Size
    from newsloom.evaluation.studies import Curves

# Okabe and Ito's colours, and a marker each, so that curves differ for every reader and in print.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#222222")
_MARKERS = "os^Dv*"
_FORMATS = (".png", ".svg", ".pdf")


def check_can_draw(path: Path) -> None:
    require("matplotlib", "figures")
    if path.suffix.lower() not in _FORMATS:
        raise NewsloomError(f"a figure's name must end in one of {', '.join(_FORMATS)}: {path}")
    path.parent.mkdir(parents=True, exist_ok=True)


def draw_time(weighted: "Curves", window: "Curves", path: Path) -> None:
    """Figures 1 and 2 of Pons-Porrata et al."""
    with _figure(path, 2, 2, height=6.2, sharex="col", sharey="row") as axes:
        for row, (score, name) in enumerate(
            [("weighted_f1", "Weighted F1"), ("detection_cost", "Detection cost")]
        ):
            left, right = axes[row]
            left.set_ylabel(name)
            for label, points in weighted.items():
                left.plot([p.value for p in points], [getattr(p.scores, score) for p in points], label=label)
            for label, points in window.items():
                right.plot([getattr(point.scores, score) for point in points], label=label)
        days = [f"{point.value:g}" for point in next(iter(window.values()))]
        axes[1, 1].set_xticks(range(len(days)), [*days[:-1], "∞"])
        axes[0, 0].set_title("S¹: terms and time, weighted")
        axes[0, 1].set_title("S²: terms, inside a window")
        axes[1, 0].set_xlabel("$W_T$, the weight of the terms")
        axes[1, 1].set_xlabel("Day threshold")
        axes[0, 1].legend()


def draw_precision_recall(panels: Mapping[str, "Curves"], path: Path) -> None:
    """Figure 3 of Ljubešić et al., once for each titled panel."""
    with _figure(path, 1, len(panels), height=4.4, sharey=True) as axes:
        for panel, (title, curves) in zip(axes[0], panels.items(), strict=True):
            for label, points in curves.items():
                # Precision means nothing where no pair was found.
                scores = [point.scores for point in points if point.scores.pairwise_recall]
                panel.plot(
                    [s.pairwise_recall for s in scores], [s.pairwise_precision for s in scores], label=label
                )
            panel.set(title=title, xlabel="Pairwise recall", xlim=(0, 1.01), ylim=(0, 1.02))
        axes[0, 0].set_ylabel("Pairwise precision")
        axes[0, -1].legend(loc="lower left")


def draw_sizes(sizes: Sequence["Size"], noun: str, path: Path) -> None:
    """Figure 1 of Ljubešić et al."""
    with _figure(path, 1, 2, height=3.4) as ((counts, shares),):
        articles = [row.size for row in sizes]
        counts.loglog(articles, [row.groups for row in sizes], linestyle="")
        counts.set_ylabel(f"{noun.capitalize()}s")
        counts.yaxis.set_major_formatter("{x:g}")
        for label, column in ((f"{noun}s", "groups_up_to"), ("articles", "articles_up_to")):
            values = [100 * getattr(row, column) for row in sizes]
            shares.semilogx(articles, values, drawstyle="steps-post", label=label)
        shares.set(ylabel="Share up to this size (%)", ylim=(0, 103))
        shares.legend(loc="lower right")
        for panel in (counts, shares):
            panel.set_xlabel(f"Articles in the {noun}")
            panel.set_xticks([t * 10**e for e in range(7) for t in (1, 2, 5) if t * 10**e <= articles[-1]])
            panel.xaxis.set_major_formatter("{x:g}")
            panel.tick_params(which="minor", labelbottom=False, labelleft=False)


def draw_threshold(curve: Sequence["Cut"], marked: Sequence["Cut"], path: Path) -> None:
    """Figure 2 of Ljubešić et al."""
    with _figure(path, 1, 1, height=3.8) as ((panel,),):
        for cuts, style in (
            (curve, {"marker": ""}),
            (marked, {"linestyle": "", "marker": "o", "markersize": 6}),
        ):
            cuts = [cut for cut in cuts if cut.pairs_left and cut.true_pairs_lost <= 0.5]
            panel.semilogx(
                [100 * c.pairs_left for c in cuts], [100 * c.true_pairs_lost for c in cuts], **style
            )
        for cut in set(marked):
            place = 100 * cut.pairs_left, 100 * cut.true_pairs_lost
            panel.annotate(f"{cut.threshold:.3f}", place, (4, 5), textcoords="offset points", rotation=40)
        panel.set(xlabel="Pairs left to review (%)", ylabel="True pairs lost (%)")
        panel.set_title("What a threshold saves and loses")
        panel.xaxis.set_major_formatter("{x:g}")


@contextmanager
def _figure(path: Path, rows: int, columns: int, height: float, **sharing: Any) -> Iterator[Any]:
    check_can_draw(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    style: Any = {
        "axes.prop_cycle": cycler("color", _COLOURS) + cycler("marker", list(_MARKERS)),
        "axes.grid": True,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "grid.color": "#e6e6e6",
        "lines.linewidth": 1.3,
        "lines.markersize": 3.5,
    }
    with rc_context(style):
        figure = Figure(figsize=(6 if columns == 1 else 8.6, height), layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False, **sharing)
        figure.savefig(path, dpi=100)
