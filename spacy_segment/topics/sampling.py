"""Random samples of a bounded size, in constant memory.

Each item gets a random ticket, and the highest tickets win. So a sample of the samples of some
parts is a sample of the whole.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")
_FEWEST = 4  # however large they are


@dataclass(frozen=True)
class Ticket(Generic[Item]):
    rank: float
    size: int
    item: Item


def give_tickets(
    items: Iterable[tuple[Item, int]], random: np.random.Generator
) -> Iterator[Ticket[Item]]:
    """For pairs of an item and its size."""
    return (Ticket(random.random(), size, item) for item, size in items)


def sample(items: Iterable[tuple[Item, int]], size: int) -> list[Item]:
    """Of pairs of an item and its size. The same items give the same sample."""
    return [ticket.item for ticket in draw(give_tickets(items, np.random.default_rng(0)), size)]


def draw(tickets: Iterable[Ticket[Item]], size: int) -> list[Ticket[Item]]:
    """The highest tickets whose sizes add up to at most `size`, in the order that they came."""
    heap: list[tuple[float, int, Ticket[Item]]] = []
    total, threshold = 0, -np.inf
    for number, ticket in enumerate(tickets):
        if ticket.rank < threshold:  # or small items would slip into the gaps
            continue
        heapq.heappush(heap, (ticket.rank, number, ticket))
        total += ticket.size
        while total > size and len(heap) > _FEWEST:
            threshold, _, dropped = heapq.heappop(heap)
            total -= dropped.size
    return [ticket for _, _, ticket in sorted(heap, key=lambda entry: entry[1])]
