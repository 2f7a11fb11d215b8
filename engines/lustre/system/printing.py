"""Values and expressions of a system, written back as Lustre."""

from __future__ import annotations

from fractions import Fraction

from engines.lustre.system.expressions import (
    MEANING,
    Apply,
    Call,
    Const,
    Expr,
    First,
    Op,
    Pre,
    Value,
    Var,
    leaves,
)
from engines.lustre.system.model import CHOICE_SUFFIX, Memory, Role, System, Variable

_IF, _ARROW, _IMPLIES, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _PREFIX, _ATOM = range(10)
_LEVELS = {
    Op.IMPLIES: _IMPLIES,
    Op.OR: _OR,
    Op.XOR: _OR,
    Op.AND: _AND,
    **dict.fromkeys((Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE), _COMPARISON),
    **dict.fromkeys((Op.ADD, Op.SUB), _SUM),
    **dict.fromkeys((Op.MUL, Op.DIVIDE, Op.DIV, Op.MOD), _PRODUCT),
}
# Helpers may share helpers, so unfolding all of them could take exponential space.
_MOST_UNFOLDED = 50


def value_text(value: Value, variable: Variable | None = None) -> str:
    """`true`, `-3`, an enumeration's label, or an exact real such as `0.25` or `1/3`."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Fraction):
        return _decimal(value) or f"{_digits(value.numerator)}/{_digits(value.denominator)}"
    if variable and 0 <= value < len(variable.labels):
        return variable.labels[value]
    return _digits(value)


def lustre_text(system: System, expr: Expr) -> str:
    """The expression in source names, with each helper replaced by what it stands for."""
    return _Printer(system).text(expr, _IF)


def _digits(number: int) -> str:
    if number.bit_length() < 2000:
        return str(number)
    from decimal import Decimal  # str() refuses very long integers.

    return f"{Decimal(number):f}"


def _decimal(value: Fraction) -> str | None:
    places = value.denominator.bit_length()
    scaled, remainder = divmod(abs(value.numerator) * 10**places, value.denominator)
    if remainder:
        return None
    digits = _digits(scaled).rjust(places + 1, "0")
    sign = "-" if value < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:].rstrip('0') or '0'}"


class _Printer:
    """A system has only plain integers, so labels and machine integers are converted to them."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._unfolding: set[str] = set()
        self._unfolded = 0

    def text(self, expr: Expr, level: int) -> str:
        text, own_level = self._written(expr)
        return text if own_level >= level else f"({text})"

    def _written(self, expr: Expr) -> tuple[str, int]:
        match expr:
            case Const(value):
                if isinstance(value, Fraction) and not _decimal(value):
                    return f"{_digits(value.numerator)}.0 / {_digits(value.denominator)}.0", _SUM
                return value_text(value), _SUM if value < 0 else _ATOM
            case Var(name):
                return self._variable(self._system.variables[name])
            case Pre(name, sort):
                return f"pre {self.text(Var(name, sort), _PREFIX)}", _PREFIX
            case First():
                return "true -> false", _ARROW
        return self._about_labels(expr) or self._operation(expr)

    def _variable(self, variable: Variable) -> tuple[str, int]:
        name = variable.name
        if variable.role.declared or variable.role is Role.CHOICE:
            return _as_plain(name.removesuffix(CHOICE_SUFFIX), variable)
        if variable.role.undefined:
            return _as_plain(f"({' '.join(variable.span.text.split())})", variable)
        expr = self._system.definitions[name].expr
        if isinstance(expr, Call) or name in self._unfolding or self._unfolded >= _MOST_UNFOLDED:
            return name, _ATOM
        self._unfolded += 1
        self._unfolding.add(name)
        written = self._remembered(variable.memory, expr) or self._written(expr)
        self._unfolding.remove(name)
        return written

    def _remembered(self, memory: Memory | None, expr: Expr) -> tuple[str, int] | None:
        match memory, expr:
            case Memory.CURRENT, Apply(Op.ITE, (_, value, _)):
                return f"{memory}({self.text(value, _IF)})", _ATOM
            case Memory.ONCE, Apply(Op.OR, (*conditions, _)):
                either = " or ".join(self.text(each, _OR) for each in conditions)
                return f"{memory}({either})", _ATOM
        return None

    def _about_labels(self, expr: Apply) -> tuple[str, int] | None:
        """A comparison that reads only enumerations, with their labels and not their numbers."""
        if _LEVELS.get(expr.op) != _COMPARISON:
            return None
        read = {leaf for leaf in leaves(expr) if not isinstance(leaf, Const)}
        kinds = {self._labels(leaf) for leaf in read}
        if len(kinds) != 1 or not (labels := kinds.pop()):
            return None
        if expr.op in (Op.EQ, Op.NE) and len(read) == 2 and read == set(expr.args):
            return f" {expr.op} ".join(map(_stream_text, expr.args)), _COMPARISON
        if len(read) > 1:
            return None
        stream = _stream_text(read.pop())
        fitting = [label for at, label in enumerate(labels) if _value_with(expr, at)]
        others = [label for label in labels if label not in fitting]
        if not fitting or 0 < len(others) < len(fitting) or (others and expr.op is Op.NE):
            parts, joint, level = [f"{stream} <> {label}" for label in others], " and ", _AND
        else:
            parts, joint, level = [f"{stream} = {label}" for label in fitting], " or ", _OR
        return joint.join(parts), level if len(parts) > 1 else _COMPARISON

    def _labels(self, leaf: Expr) -> tuple[str, ...]:
        variable = self._system.variables[leaf.name] if isinstance(leaf, Var | Pre) else None
        return variable.labels if variable and variable.role.declared else ()

    def _operation(self, expr: Apply) -> tuple[str, int]:
        op, args = expr.op, expr.args
        if op is Op.ITE:
            return self._choice(*args)
        if op is Op.NOT:
            if isinstance(args[0], First):
                return "false -> true", _ARROW
            return f"not {self.text(args[0], _PREFIX)}", _PREFIX
        if op is Op.NEG:
            return f"-{self.text(args[0], _PREFIX)}", _SUM
        if op in (Op.TO_REAL, Op.FLOOR):
            return f"{op}({self.text(args[0], _IF)})", _ATOM
        if op is Op.OR and isinstance(args[0], First):
            rest = f" {op} ".join(self.text(arg, _OR + 1) for arg in args[1:])
            return f"true -> {rest}", _ARROW
        level = _LEVELS[op]
        # The tools disagree on how a chain of `=>` groups, so it always gets brackets.
        left_level = level + 1 if level in (_IMPLIES, _COMPARISON) else level
        parts = [self.text(args[0], left_level)]
        parts += [self.text(arg, level + 1) for arg in args[1:]]
        return f" {op} ".join(parts), level

    def _choice(self, condition: Expr, then: Expr, otherwise: Expr) -> tuple[str, int]:
        if isinstance(condition, First):
            if isinstance(otherwise, Pre) and self._is_uninitialised(then):
                return self._written(otherwise)
            return f"{self.text(then, _IMPLIES)} -> {self.text(otherwise, _IMPLIES)}", _ARROW
        branches = f"{self.text(then, _ARROW)} else {self.text(otherwise, _IF)}"
        return f"if {self.text(condition, _ARROW)} then {branches}", _IF

    def _is_uninitialised(self, expr: Expr) -> bool:
        variables = self._system.variables
        return isinstance(expr, Var) and variables[expr.name].role is Role.UNINITIALISED


def _as_plain(text: str, variable: Variable) -> tuple[str, int]:
    if variable.labels:
        *labels, _ = variable.labels
        cases = (f"if {text} = {label} then {at} else " for at, label in enumerate(labels))
        return f"{''.join(cases)}{len(labels)}", _IF
    return f"int({text})" if variable.width else text, _ATOM


def _stream_text(leaf: Expr) -> str:
    assert isinstance(leaf, Var | Pre)
    return f"pre {leaf.name}" if isinstance(leaf, Pre) else leaf.name


def _value_with(expr: Expr, value: int) -> Value:
    """What an expression over one stream comes to, when that stream has this value."""
    if isinstance(expr, Apply):
        result: Value = MEANING[expr.op](*(_value_with(arg, value) for arg in expr.args))
        return result
    return expr.value if isinstance(expr, Const) else value
