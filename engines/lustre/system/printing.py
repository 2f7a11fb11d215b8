"""Values and expressions of a system, written back as Lustre."""

from __future__ import annotations

from fractions import Fraction

from engines.lustre.system.expressions import (
    Apply,
    Call,
    Const,
    Expr,
    First,
    Op,
    Pre,
    Value,
    Var,
)
from engines.lustre.system.model import Role, System, Variable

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


def lustre_text(system: System, expr: Expr | Call) -> str:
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
    def __init__(self, system: System) -> None:
        self._system = system
        self._unfolding: set[str] = set()
        self._unfolded = 0

    def text(self, expr: Expr | Call, level: int, like: Variable | None = None) -> str:
        text, own_level = self._written(expr, like)
        return text if own_level >= level else f"({text})"

    def _written(self, expr: Expr | Call, like: Variable | None) -> tuple[str, int]:
        match expr:
            case Const(value):
                if isinstance(value, Fraction) and not _decimal(value):
                    return f"{_digits(value.numerator)}.0 / {_digits(value.denominator)}.0", _SUM
                return value_text(value, like), _SUM if value < 0 else _ATOM
            case Var(name):
                return self._variable(self._system.variables[name])
            case Pre(name, sort):
                return f"pre {self.text(Var(name, sort), _PREFIX)}", _PREFIX
            case First():
                return "true -> false", _ARROW
            case Call(function, args):
                return f"{function}({', '.join(self.text(arg, _IF) for arg in args)})", _ATOM
        return self._operation(expr, like)

    def _variable(self, variable: Variable) -> tuple[str, int]:
        name = variable.name
        if variable.role.declared or variable.role is Role.CHOICE:
            return name, _ATOM
        equation = self._system.definitions.get(name)
        if not equation or name in self._unfolding or self._unfolded >= _MOST_UNFOLDED:
            return " ".join(variable.span.text.split()), _IF
        self._unfolded += 1
        self._unfolding.add(name)
        written = self._written(equation.expr, variable)
        self._unfolding.remove(name)
        return written

    def _operation(self, expr: Apply, like: Variable | None) -> tuple[str, int]:
        op, args = expr.op, expr.args
        if op is Op.ITE:
            return self._choice(args, like)
        if op is Op.NOT:
            if isinstance(args[0], First):
                return "false -> true", _ARROW
            return f"not {self.text(args[0], _PREFIX)}", _PREFIX
        if op is Op.NEG:
            return f"-{self.text(args[0], _PREFIX)}", _SUM
        if op in (Op.TO_REAL, Op.FLOOR):
            return f"{op}({self.text(args[0], _IF)})", _ATOM
        if op is Op.OR and isinstance(args[0], First):
            rest = f" {op} ".join(self.text(arg, _OR) for arg in args[1:])
            return f"true -> {rest}", _ARROW
        level = _LEVELS[op]
        # The tools disagree on how a chain of `=>` groups, so it always gets brackets.
        left_level = level + 1 if level in (_IMPLIES, _COMPARISON) else level
        like = self._enumeration(args) if op in (Op.EQ, Op.NE) else None
        parts = [self.text(args[0], left_level, like)]
        parts += [self.text(arg, level + 1, like) for arg in args[1:]]
        return f" {op} ".join(parts), level

    def _choice(self, args: tuple[Expr, ...], like: Variable | None) -> tuple[str, int]:
        condition, then, otherwise = args
        if isinstance(condition, First):
            if isinstance(then, Var) and self._is_uninitialised(then):
                return self._written(otherwise, like)
            first, later = (self.text(arg, _IMPLIES, like) for arg in (then, otherwise))
            return f"{first} -> {later}", _ARROW
        branches = f"{self.text(then, _ARROW, like)} else {self.text(otherwise, _IF, like)}"
        return f"if {self.text(condition, _ARROW)} then {branches}", _IF

    def _is_uninitialised(self, var: Var) -> bool:
        return self._system.variables[var.name].role is Role.UNINITIALISED

    def _enumeration(self, args: tuple[Expr, ...]) -> Variable | None:
        named = (self._system.variables[arg.name] for arg in args if isinstance(arg, Var | Pre))
        return next((variable for variable in named if variable.labels), None)
