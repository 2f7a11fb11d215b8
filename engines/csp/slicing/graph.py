"""Slices as sets of nodes. Edges point forwards in time, so each takes one pass."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count

from engines.core import Span
from engines.csp.tracking.track import NodeKind, Track


@dataclass(frozen=True)
class Execution:
    """One execution of the `slice` marker, numbered from 1.

    Its slice begins at `starts`: the event just before it, which `event` names.
    """

    number: int
    node: int
    starts: tuple[int, ...]
    event: str
    span: Span


def executions(track: Track) -> tuple[Execution, ...]:
    """Markers that synchronise count once."""
    found = []
    for number, line in enumerate(track.lines_of("marker"), 1):
        node = track.line_nodes[line]
        parents = [track.parents[marker] for marker in _partners(track, node)]
        starts = tuple(p - (track.mark(p).kind is NodeKind.ARROW) for p in parents)
        event, span = track.mark(starts[0]).label, track.mark(node).span
        found.append(Execution(number, node, starts, event, span))
    return tuple(found)


def _partners(track: Track, first: int) -> range:
    index = bisect_left(track.sync_firsts, first)
    synchronised = index < len(track.sync_firsts) and track.sync_firsts[index] == first
    return range(first, first + 2 * (track.sync_sizes[index] if synchronised else 1), 2)


def _marked(track: Track, nodes: Iterable[int]) -> bytearray:
    inside = bytearray(len(track))
    for node in nodes:
        inside[node] = 1
    return inside


def _more_parents(track: Track) -> dict[int, list[int]]:
    more: dict[int, list[int]] = {}
    for source, target in zip(track.join_sources, track.join_targets, strict=True):
        more.setdefault(target, []).append(source)
    return more


def backward_slice(track: Track, starts: Iterable[int]) -> array[int]:
    """What caused these nodes: the closure under control predecessor and partner."""
    inside, parents, more = _marked(track, starts), track.parents, _more_parents(track)
    end = len(track)
    syncs = zip(reversed(track.sync_firsts), reversed(track.sync_sizes), strict=True)
    for first, size in [*syncs, (1, 0)]:
        # An event's arrow comes right after it, so arrows are done before partners are shared.
        events = range(first, first + 2 * size, 2)
        for node in range(end - 1, events.stop - 1, -1):
            if inside[node]:
                inside[parents[node]] = 1
                for parent in more.get(node, ()):
                    inside[parent] = 1
        if 1 in inside[first : events.stop]:
            for node in events:
                inside[node] = inside[parents[node]] = 1
        end = first
    return array("i", compress(count(), inside))


def forward_slice(track: Track, starts: Iterable[int]) -> array[int]:
    """What these nodes caused: the closure under control successor and partner."""
    inside, parents, more = _marked(track, starts), track.parents, _more_parents(track)
    done = 1
    for first, size in [*zip(track.sync_firsts, track.sync_sizes, strict=True), (len(track), 0)]:
        for node in range(done, first):
            if inside[parents[node]] or (node in more and any(inside[p] for p in more[node])):
                inside[node] = 1
        done = first + 2 * size
        if any(inside[node] or inside[parents[node]] for node in range(first, done, 2)):
            inside[first:done] = b"\1" * (2 * size)
    return array("i", compress(count(), inside))
