"""The benchmark's table."""

from dataclasses import dataclass, field
from statistics import median


@dataclass
class Row:
    measure: str
    samples: list  # judged's figure in each round
    unit: str = "×"
    peers: dict = field(default_factory=dict)  # samples, by a peer's name

    def show(self, value):
        return f"{float(f'{value:.3g}'):g}{self.unit}"


def joined(cells):
    return "| " + " | ".join(cells) + " |"


def heading(peers):
    names = ["Measure", "judged", "Range", *peers]
    return joined(names) + "\n" + "|---" * len(names) + "|"


def line(row, peers):
    spread = f"{row.show(min(row.samples))} to {row.show(max(row.samples))}" if len(row.samples) > 1 else ""
    return joined([row.measure, row.show(median(row.samples)), spread,
                   *(row.show(median(row.peers[name])) if name in row.peers else "" for name in peers)])
