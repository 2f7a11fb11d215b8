"""Interactions as sets of traces, written from the definitions and sharing nothing with the engine.

A term is a tuple: ("o",), ("msg", sender, name, receivers, synchronous, tag), (operator,
parameters, left, right) or (loop, parameters, body). An event is a frozenset of actions
(lifeline, direction, name, tag); the tag tells arrows apart where data needs that.
"""

from itertools import permutations

LOOPS = {"loopS": "strict", "loopH": "seq", "loopW": "seq", "loopP": "par", "loopC": "coreg"}
MOST_TRACES = 1000


class TooMany(Exception):
    """The language is too large to list."""


def text_of(term):
    if term[0] == "o":
        return "o"
    if term[0] == "msg":
        _, sender, name, receivers, synchronous, _ = term
        targets = f"({','.join(receivers)})" if receivers else "|"
        return f"{sender + ' -- ' if sender else ''}{'<synch>' * synchronous}{name} -> {targets}"
    operator, parameters, *operands = term
    heading = f"({','.join(parameters)})" if parameters else ""
    return f"{operator}{heading}({', '.join(map(text_of, operands))})"


def has_loop(term):
    return term[0] in LOOPS or (term[0] not in ("o", "msg") and any(map(has_loop, term[2:])))


def language(term, longest):
    """Every complete trace of at most `longest` events."""
    if term[0] == "o":
        return {()}
    if term[0] == "msg":
        return {trace for trace in _message_traces(*term[1:]) if len(trace) <= longest}
    operator, parameters, *operands = term
    languages = [language(operand, longest) for operand in operands]
    if operator == "alt":
        return languages[0] | languages[1]
    if operator not in LOOPS:
        return _combined(operator, parameters, *languages, longest)
    closure = newest = {()}
    while newest:
        head_first = operator == "loopH"
        body = languages[0] - {()}
        newest = _combined(LOOPS[operator], parameters, body, newest, longest, head_first) - closure
        closure = closure | newest
    return closure


def _message_traces(sender, name, receivers, synchronous, tag):
    emission = [(sender, "!", name, tag)] if sender else []
    receptions = [(receiver, "?", name, tag) for receiver in receivers]
    if synchronous:
        return {(frozenset(emission + receptions),)}
    orders = (emission + list(order) for order in permutations(receptions))
    return {tuple(frozenset([action]) for action in order) for order in orders}


def _combined(operator, parameters, lefts, rights, longest, head_first=False):
    if len(lefts) * len(rights) > 20 * MOST_TRACES:
        raise TooMany
    traces = set()
    for left in lefts:
        for right in rights:
            if operator == "sync" or len(left) + len(right) <= longest:
                fixed = left[:1] if head_first else ()
                merges = _merges(operator, parameters, left[len(fixed) :], right)
                traces.update(fixed + merge for merge in merges if len(merge) <= longest)
                if len(traces) > MOST_TRACES:
                    raise TooMany
    return traces


def _lifelines(events):
    return {action[0] for event in events for action in event}


def _merges(operator, parameters, left, right):
    if not left and not right:
        yield ()
        return

    def shared(event):
        listed = parameters if operator == "sync" else ()
        return {action for action in event if "".join(action[:3]) in listed}

    if left and not shared(left[0]):
        yield from ((left[0], *rest) for rest in _merges(operator, parameters, left[1:], right))
    if right and not shared(right[0]) and _may_overtake(operator, parameters, right[0], left):
        yield from ((right[0], *rest) for rest in _merges(operator, parameters, left, right[1:]))
    if left and right and shared(left[0]) and shared(left[0]) == shared(right[0]):
        both = left[0] | right[0]
        yield from ((both, *rest) for rest in _merges(operator, parameters, left[1:], right[1:]))


def _may_overtake(operator, parameters, event, left):
    if operator in ("par", "sync"):
        return True
    if operator == "strict":
        return not left
    return _lifelines([event]) & _lifelines(left) <= set(parameters)


def projection(trace, partition):
    """The logs of a run, one for each group of lifelines, without tags."""
    logs = []
    for group in partition:
        parts = (frozenset(action[:3] for action in event if action[0] in group) for event in trace)
        logs.append(tuple(part for part in parts if part))
    return tuple(logs)


def logs_text(logs, partition):
    def event_text(event):
        actions = sorted("".join(action) for action in event)
        return actions[0] if len(actions) == 1 else "{" + ",".join(actions) + "}"

    parts = [
        f"[{','.join(group)}] " + ".".join(map(event_text, log))
        for group, log in zip(partition, logs, strict=True)
    ]
    return "{" + "; ".join(parts) + "}"


COVERAGES = ["accepted", "prefix", "multi-prefix", "slice", None]


def coverage(logs, partition, traces):
    """The first of COVERAGES that describes the logs."""
    return min(
        (_coverage_by(logs, partition, trace) for trace in traces),
        key=COVERAGES.index,
        default=None,
    )


def _coverage_by(logs, partition, trace):
    pairs = list(zip(logs, projection(trace, partition), strict=True))
    if all(log == whole for log, whole in pairs):
        return "accepted"
    if all(log == whole[: len(log)] for log, whole in pairs):
        starts = (projection(trace[:length], partition) for length in range(len(trace)))
        return "prefix" if logs in starts else "multi-prefix"
    inside = all(
        any(log == whole[start : start + len(log)] for start in range(len(whole) + 1))
        for log, whole in pairs
    )
    return "slice" if inside else None
