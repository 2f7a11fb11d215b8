"""The language's static rules: types, operators and declarations.

An array's size may be a constant argument, so expressions are typed call by call while they
are lowered. The rules for that stand here.
"""
