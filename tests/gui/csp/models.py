"""Small models whose runs can be worked out by reading them."""

HANDSHAKE = """\
channel ask, reply, log
CLIENT = ask -> reply -> SKIP
SERVER = ask -> log -> reply -> SKIP
MAIN = CLIENT [| {ask, reply} |] SERVER
"""

CROSSED = """\
channel ready, left, right
A = ready -> left -> right -> A
B = ready -> right -> left -> B
MAIN = A [| {ready, left, right} |] B
"""

MARKED = """\
channel wash, dry, cook, eat, slice
CHORES = wash -> slice -> dry -> SKIP
MEAL = cook -> eat -> slice -> SKIP
MAIN = CHORES ; (MEAL ||| SKIP)
"""

SHOP = """\
channel coin, tea, coffee, refund
MACHINE = coin -> (tea -> MACHINE [] coffee -> MACHINE [] refund -> STOP)
TEA_ONLY = coin -> tea -> TEA_ONLY
assert MACHINE [T= TEA_ONLY
assert TEA_ONLY [T= MACHINE
assert MACHINE :[deadlock free]
"""

ENDLESS = """\
channel tock, pass : {0..2}
LEFT(n) = tock.n -> pass!n -> LEFT((n + 1) % 3)
RIGHT = pass?n -> RIGHT
MAIN = LEFT(0) [| {| pass |} |] RIGHT
"""
