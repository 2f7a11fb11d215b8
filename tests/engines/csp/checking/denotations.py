"""Generated processes, and their meaning by the denotational rules of CSP's three models.

This oracle shares nothing with the checker: it has no states and no transitions, only whole
sets of traces, failures and divergences. Processes are finite, apart from DIV.
"""

from functools import cache
from itertools import chain, combinations, product
from typing import NamedTuple

TICK = "✓"
EVENTS = frozenset("abc")
EVERYTHING = EVENTS | {TICK}
DECLARATIONS = "channel a, b, c\n"

_BINARY = ["[]", "[]", "|~|", "|~|", ";", "[>", "/\\"]


def subsets(members):
    sizes = range(len(members) + 1)
    return [frozenset(some) for size in sizes for some in combinations(sorted(members), size)]


def generate(random, depth, interrupts=True):
    def operand():
        return generate(random, depth - 1, interrupts)

    pick = random.choice
    if depth <= 0:
        leaf = pick([("STOP",)] * 6 + [("SKIP",)] * 8 + [("DIV",)])
        return pick([leaf, ("->", pick("abc"), leaf), ("->", pick("abc"), leaf)])
    operator = pick([*_BINARY[: None if interrupts else -1], "->", "->", "||", "||", "\\", "[["])
    if operator == "->":
        return operator, pick("abc"), operand()
    if operator == "||":
        return operator, pick(subsets(EVENTS)), operand(), operand()
    if operator == "\\":
        return operator, pick(subsets(EVENTS)), operand()
    if operator == "[[":
        return operator, tuple((pick("abc"), pick("abc")) for _ in range(2)), operand()
    return operator, operand(), operand()


def set_text(events):
    return "{" + ", ".join(sorted(events)) + "}"


def text_of(process):
    match process:
        case (name,):
            return name
        case "->", event, rest:
            return f"({event} -> {text_of(rest)})"
        case "||", shared, left, right:
            return f"({text_of(left)} [| {set_text(shared)} |] {text_of(right)})"
        case "\\", hidden, body:
            return f"({text_of(body)} \\ {set_text(hidden)})"
        case "[[", pairs, body:
            return f"({text_of(body)} [[{', '.join(f'{old} <- {new}' for old, new in pairs)}]])"
        case operator, left, right:
            return f"({text_of(left)} {operator} {text_of(right)})"


class Meaning(NamedTuple):
    """Stable failures, and the traces after which it can diverge, not closed under extension.

    Nothing is recorded as refused after termination.
    """

    traces: frozenset
    failures: frozenset
    divergences: frozenset

    def has_diverged(self, trace):
        return any(trace[:length] in self.divergences for length in range(len(trace) + 1))


def _meaning(traces, failures=(), divergences=()):
    """A process that can terminate can refuse every other event."""
    ending = [(trace[:-1], EVENTS) for trace in traces if TICK in trace]
    closed = {(trace, some) for trace, most in chain(failures, ending) for some in subsets(most)}
    return Meaning(frozenset(traces), frozenset(closed), frozenset(divergences))


@cache
def _merges(left, right, shared):
    if not left and not right:
        return {()}
    found = set()
    if left and left[0] not in shared:
        found |= {(left[0], *rest) for rest in _merges(left[1:], right, shared)}
    if right and right[0] not in shared:
        found |= {(right[0], *rest) for rest in _merges(left, right[1:], shared)}
    if left and right and left[0] == right[0] and left[0] in shared:
        found |= {(left[0], *rest) for rest in _merges(left[1:], right[1:], shared)}
    return found


def _parallel(shared, left, right):
    joint = shared | {TICK}

    def merged(ones, twos):
        return {trace for one, two in product(ones, twos) for trace in _merges(one, two, joint)}

    failures = {
        (trace, first | second)
        for (one, first), (two, second) in product(left.failures, right.failures)
        if first - joint == second - joint
        for trace in _merges(one, two, joint)
    }
    divergences = merged(left.divergences, right.traces) | merged(left.traces, right.divergences)
    return _meaning(merged(left.traces, right.traces), failures, divergences)


def _after(starts, rest):
    return Meaning(
        {start + trace for start in starts for trace in rest.traces},
        {(start + trace, refused) for start in starts for trace, refused in rest.failures},
        {start + trace for start in starts for trace in rest.divergences},
    )


def _sequential(left, right):
    later = _after([trace[:-1] for trace in left.traces if TICK in trace], right)
    return _meaning(
        {trace for trace in left.traces if TICK not in trace} | later.traces,
        {failure for failure in left.failures if TICK in failure[1]} | later.failures,
        left.divergences | later.divergences,
    )


def _interrupt(left, right):
    later = _after([trace for trace in left.traces if TICK not in trace], right)
    taken = _after([trace for trace in left.traces if TICK not in trace], _begun(right))
    waiting = {(trace, some) for trace, some in left.failures if ((), some) in right.failures}
    return _meaning(
        left.traces | later.traces, waiting | taken.failures, left.divergences | later.divergences
    )


def _begun(meaning):
    return meaning._replace(failures={failure for failure in meaning.failures if failure[0]})


def _choice(operator, left, right):
    failures = _begun(left).failures | _begun(right).failures
    failures |= {
        "[]": left.failures & right.failures,
        "|~|": left.failures | right.failures,
        "[>": right.failures,
    }[operator]
    return _meaning(left.traces | right.traces, failures, left.divergences | right.divergences)


def _hide(hidden, body):
    def shown(trace):
        return tuple(event for event in trace if event not in hidden)

    failures = {(shown(trace), refused) for trace, refused in body.failures if hidden <= refused}
    return _meaning(set(map(shown, body.traces)), failures, map(shown, body.divergences))


def _rename(pairs, body):
    images = {event: {new for old, new in pairs if old == event} or {event} for event in EVERYTHING}

    def renamed(traces):
        return {new for trace in traces for new in product(*map(images.get, trace))}

    failures = {
        (new, EVERYTHING.difference(*map(images.get, EVERYTHING - refused)))
        for trace, refused in body.failures
        for new in renamed([trace])
    }
    return _meaning(renamed(body.traces), failures, renamed(body.divergences))


@cache
def meaning_of(process):
    match process:
        case ("STOP",):
            return _meaning({()}, [((), EVERYTHING)])
        case ("SKIP",):
            return _meaning({(), (TICK,)})
        case ("DIV",):
            return _meaning({()}, divergences=[()])
        case "->", event, rest:
            traces, failures, divergences = _after([(event,)], meaning_of(rest))
            return _meaning({(), *traces}, [((), EVERYTHING - {event}), *failures], divergences)
        case "||", shared, left, right:
            return _parallel(shared, meaning_of(left), meaning_of(right))
        case "\\", hidden, body:
            return _hide(hidden, meaning_of(body))
        case "[[", pairs, body:
            return _rename(pairs, meaning_of(body))
        case ";", left, right:
            return _sequential(meaning_of(left), meaning_of(right))
        case "/\\", left, right:
            return _interrupt(meaning_of(left), meaning_of(right))
        case operator, left, right:
            return _choice(operator, meaning_of(left), meaning_of(right))


def refines(model, specification, implementation):
    traces = implementation.traces - specification.traces
    if model != "T":
        traces |= {trace for trace, _ in implementation.failures - specification.failures}
    if model == "FD":
        return all(map(specification.has_diverged, traces | implementation.divergences))
    return not traces


def is_deadlock_free(meaning):
    return all(refused != EVERYTHING for _, refused in meaning.failures)


def is_deterministic(meaning):
    possible = [trace for trace in meaning.traces if trace]
    return not any((trace[:-1], frozenset(trace[-1:])) in meaning.failures for trace in possible)


def has_trace(model, meaning, trace):
    steps = [(trace[:length], frozenset([event])) for length, event in enumerate(trace)]
    refuses = model != "T" and any(step in meaning.failures for step in steps)
    diverges = model == "FD" and meaning.has_diverged(trace[:-1])
    return trace in meaning.traces and not refuses and not diverges
