"""Guards, assignments and scopes against trying every value on every trace of the denotation."""

from random import Random

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.engines.interactions.denotation import COVERAGES, TooMany, language, projection
from tests.engines.interactions.helpers import analysis_of, model_of

SIGNATURE = "@lifeline{a;b} @message{m(Integer);n(Integer)} @variable{x:Integer;y:Integer}"
VALUES = range(-4, 7)
ARGUMENTS = ["#", "#", "x", "x", "y", "x + y", "1"]
BEFORE = [None, None, None, "x < 2", "x >= y", "x != 1", "x := #", "y := x + 1", "x := 0"]
AFTER = [None, None, "x := $0", "x := $0", "$0 == x", "$0 == x", "$0 > y", "y := $0 - 1"]


def random_term(chance, arrows, in_loop=False):
    operator = chance.choice(["seq", "seq", "alt", "par", "scope", "loopP", "loopW"])
    if operator == "scope":
        return operator, random_term(chance, arrows, in_loop)
    if operator.startswith("loop") and not in_loop and arrows < 3:
        body = random_term(chance, arrows, True)
        return operator, ("scope", body) if chance.random() < 0.6 else body
    if arrows == 1:
        sender, receiver = chance.choice([("a", "b"), ("b", "a"), ("a", None), (None, "b")])
        clauses = chance.choice(BEFORE), chance.choice(ARGUMENTS), chance.choice(AFTER)
        return "msg", sender, chance.choice("mmn"), receiver, *clauses
    left = chance.randint(1, arrows - 1)
    operands = random_term(chance, left, in_loop), random_term(chance, arrows - left, in_loop)
    return "seq" if operator.startswith("loop") else operator, *operands


def text_of(term):
    if term[0] != "msg":
        heading = "@scope{x}" if term[0] == "scope" else term[0]
        return f"{heading}({', '.join(map(text_of, term[1:]))})"
    _, sender, name, receiver, *clauses = term
    before, after = (
        "" if not clause else f"{{{clause}}}" if ":=" in clause else f"[{clause}]"
        for clause in clauses[::2]
    )
    start = f"{before}{sender}{'' if receiver else after} -- " if sender else ""
    end = f"{'' if sender else before}{receiver}{after}" if receiver else "|"
    return f"{start}{name}({clauses[1]}) -> {end}"


def unrolled(term, iterations, path=(), scope=()):
    """A term of the denotation. An arrow's tag says where it is, and which x it means."""
    if term[0] == "msg":
        return "msg", term[1], term[2], tuple(filter(None, [term[3]])), False, (path, scope, term)
    if term[0] == "scope":
        return unrolled(term[1], iterations, (*path, 0), (*path, 0))
    if not term[0].startswith("loop"):
        return term[0], (), *(unrolled(term[n], iterations, (*path, n), scope) for n in (1, 2))
    result = ("o",)
    for number in range(iterations):
        body = unrolled(term[1], iterations, (*path, number), scope)
        result = "alt", (), ("o",), ("par" if term[0] == "loopP" else "seq", (), body, result)
    return result


def _evaluations(expression, known, names, argument=None):
    """Each way to give the unset variables a value, with the value of the expression."""
    for name, key in names.items():
        if name in expression and key not in known:
            for value in VALUES:
                yield from _evaluations(expression, {**known, key: value}, names, argument)
            return
    variables = {name: known.get(key) for name, key in names.items()}
    yield known, eval(expression.replace("$0", f"({argument})"), {}, variables)


def _after_clause(clause, known, names, argument=None):
    target, _, expression = (clause or "True").rpartition(" := ")
    if expression == "#":
        yield {key: value for key, value in known.items() if key != names[target]}
        return
    for after, value in _evaluations(expression, known, names, argument):
        if target or value:
            yield {**after, names[target]: value} if target else after


def _after_action(action, logged, known):
    lifeline, direction, _, (path, scope, (_, sender, _, receiver, before, argument, last)) = action
    names = {"x": (lifeline, "x", scope), "y": (lifeline, "y")}
    if sender and direction == "?":
        sent = [({key: value for key, value in known.items() if key != path}, known[path])]
    else:
        ready = list(_after_clause(before, known, names))
        if argument == "#":
            sent = [(state, value) for state in ready for value in VALUES]
        else:
            sent = [pair for state in ready for pair in _evaluations(argument, state, names)]
    for state, value in sent:
        if logged in (None, value) and direction == "!" and receiver:
            yield {**state, path: value}
        elif logged in (None, value):
            yield from _after_clause(last, state, names, value)


def is_feasible(run, values, partition):
    waiting = {group: list(log) for group, log in zip(partition, values, strict=True)}
    states = [{}]
    for (action,) in run:
        log = next(log for group, log in waiting.items() if action[0] in group)
        logged = log.pop(0) if log else None
        reached = (after for state in states for after in _after_action(action, logged, state))
        states = [dict(items) for items in {frozenset(state.items()) for state in reached}]
        if len(states) > 400:
            raise TooMany
    return bool(states)


def coverage(term, iterations, logs, values, partition):
    runs = language(unrolled(term, iterations), 20)
    starts = {run[:length] for run in runs for length in range(len(run) + 1)}
    for name, candidates in (("accepted", runs), ("prefix", starts), ("multi-prefix", starts)):
        for run in candidates:
            shown = projection(run, partition)
            if name == "multi-prefix":
                shown = tuple(whole[: len(log)] for whole, log in zip(shown, logs, strict=True))
            if shown == logs and is_feasible(run, values, partition):
                return name
    return None


def check_case(chance):
    term = random_term(chance, chance.randint(2, 4))
    model = model_of(SIGNATURE + text_of(term))
    runs = sorted(language(unrolled(term, 2), 20), key=str)
    for _ in range(4):
        partition = chance.choice([(("a", "b"),), (("a",), ("b",))])
        run = chance.choice(runs)
        logs = tuple(log[: chance.choice([1, 2, 3, 9, 9])] for log in projection(run, partition))
        usual = chance.randint(0, 2)
        values = [[chance.choice([usual] * 6 + [0, 1, 2]) for _ in log] for log in logs]
        text = "; ".join(
            f"[{','.join(group)}] "
            + ".".join(f"{''.join(*event)}({value})" for event, value in zip(log, own, strict=True))
            for group, log, own in zip(partition, logs, values, strict=True)
        )
        wanted = coverage(term, 2, logs, values, partition)
        for search in ("fast", "plain"):
            found = analysis_of(model, f"{{{text}}}", search=search, max_states=4000)
            looping = "loop" in text_of(term)
            if looping and COVERAGES.index(found.coverage) < COVERAGES.index(wanted):
                wanted = coverage(term, 4, logs, values, partition)
            if not (found.stopped and looping):
                assert found.coverage == wanted, (
                    text_of(term),
                    text,
                    search,
                    found.sentence,
                    wanted,
                )


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_random_models_with_data(seed):
    try:
        check_case(Random(seed))
    except TooMany:
        assume(False)
