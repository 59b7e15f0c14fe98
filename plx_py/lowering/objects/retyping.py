"""Changing an object by assigning its variable, so that it may take another type.

Ruby cannot tell the two apart where the variable is the object's only name.
"""

from __future__ import annotations

from plx_py.lowering.control import variables
from plx_py.lowering.state.context import Change, Context
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.values import Value


def sole_name(c: Context, value: Value) -> Variable | None:
    """The local that a value was read from, if nothing else holds the object or points into it."""
    variable, place = value.variable, value.place
    if variable is None or place is None or place.root is not variable or place.steps:
        return None
    if variable.declared or variable.constant or not variable.authored:
        return None
    others = (other for mine, other, _ in value.shares if not mine and other is not variable)
    if any(other is None or not other.origin or other.hidden for other in others):
        return None
    states = (c.env.get(alias) for alias in variable.aliases if alias.alive)
    aliased = any(state and state.place and state.place.root is variable for state in states)
    return None if aliased else variable


def retype(c: Context, variable: Variable, content: Value) -> Value:
    """Give the object that `sole_name` found new content."""
    c.changes.append(Change(variable, (), frozenset({((), variable, ())}), None))
    variables.bind(c, variable, content)
    return variables.read(c, variable)
