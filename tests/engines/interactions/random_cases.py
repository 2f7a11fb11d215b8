"""Seeded random models and logs, small enough for the denotational semantics."""

from tests.engines.interactions.denotation import projection

LIFELINES = ("a", "b", "c")
MESSAGES = ("m", "n")
SIGNATURE = "@lifeline{a;b;c} @message{m;n}"
PARTITIONS = [
    (("a", "b", "c"),),
    (("a",), ("b",), ("c",)),
    (("a",), ("b",), ("c",)),
    (("a", "b"), ("c",)),
    (("a", "c"), ("b",)),
]
_OPERATORS = [
    *("seq", "seq", "seq", "alt", "alt", "par", "par", "strict", "coreg", "sync"),
    *("loopS", "loopH", "loopW", "loopP", "loopC"),
]


def random_action(chance):
    return chance.choice(LIFELINES), chance.choice("!?"), chance.choice(MESSAGES)


def random_message(chance):
    sender = chance.choice([*LIFELINES, *LIFELINES, None])
    receivers = tuple(
        chance.sample(LIFELINES, chance.choice([0, 1, 1, 1, 2] if sender else [1, 2]))
    )
    return "msg", sender, chance.choice(MESSAGES), receivers, chance.random() < 0.12, None


def random_term(chance, arrows, loops_left=2):
    operator = chance.choice(_OPERATORS if loops_left else _OPERATORS[:-5])
    parameters = ()
    if operator in ("coreg", "loopC"):
        parameters = tuple(chance.sample(LIFELINES, chance.randint(1, 2)))
    elif operator == "sync":
        parameters = tuple("".join(random_action(chance)) for _ in range(chance.randint(1, 4)))
    if operator.startswith("loop"):
        return operator, parameters, random_term(chance, arrows, loops_left - 1)
    if arrows == 1:
        return ("o",) if chance.random() < 0.1 else random_message(chance)
    left = chance.randint(1, arrows - 1)
    operands = [random_term(chance, share, loops_left) for share in (left, arrows - left)]
    return operator, parameters, *operands


def random_protocol(chance):
    """Exchanges in a loopP, which is where the search leaves out the most."""

    def arrow(sender, receiver):
        return "msg", sender, chance.choice(MESSAGES), (receiver,), False, None

    def exchange():
        first, second = chance.sample(LIFELINES, 2)
        if chance.random() < 0.3:
            return arrow(first, second)
        answer = arrow(second, first) if chance.random() < 0.6 else random_term(chance, 1, 1)
        return chance.choice(["seq", "seq", "strict"]), (), arrow(first, second), answer

    term = "loopP", (), ("alt", (), exchange(), exchange())
    if chance.random() < 0.5:
        operands = chance.sample([term, random_message(chance)], 2)
        term = chance.choice(["seq", "strict", "par", "alt"]), (), *operands
    return (chance.choice(["loopS", "loopW"]), (), term) if chance.random() < 0.2 else term


def random_logs(chance, traces, partition):
    """The logs of a run: whole, cut, or changed a little."""
    runs = sorted(traces, key=lambda trace: [sorted(map(str, event)) for event in trace])
    run = list(chance.choice(runs)) if runs else []
    change = chance.choice(["none", "cut", "cut logs", "cut logs", "slice", "swap", "drop", "add"])
    place = chance.randrange(len(run) + 1)
    if change == "cut":
        del run[place:]
    elif change == "drop":
        del run[place : place + 1]
    elif change == "add":
        run.insert(place, frozenset([random_action(chance)]))
    elif change == "swap":
        chance.shuffle(run)
    logs = projection(run, partition)
    if change in ("cut logs", "slice") or chance.random() < 0.2:
        logs = tuple(log[: chance.randint(0, len(log) + 1)] for log in logs)
    if change == "slice":
        logs = tuple(log[chance.randint(0, 1) :] for log in logs)
    return logs
