"""Decide what each hole becomes from where it stands in the statement."""

from __future__ import annotations

from dataclasses import replace

from plx_py.diagnostics import SYNTAX_ERROR, WARNING, Diagnostic
from plx_py.queries import Items, Slot, Word
from plx_py.queries.probe import MARK, Probe
from plx_py.queries.tokens import Token, misplaced, not_a_list
from plx_py.queries.tree import Node

_GROUPING = ("groupClause", "partitionClause", "distinctClause")
_FILTERS = ("whereClause", "havingClause", "quals", "limitCount", "limitOffset", "sortClause")
_COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_WRITES = ("InsertStmt", "UpdateStmt", "MergeStmt")
_AGGREGATES = ("sum", "avg", "min", "max", "count", "array_agg")
_BEFORE_NAME = ("FROM", "JOIN", "INTO", "UPDATE", "TABLE", "ONLY", "BY", "SET", "AS", ".")


class Places:
    """The items of a statement, and the warnings about its holes."""

    def __init__(self, probe: Probe) -> None:
        self.warnings: list[Diagnostic] = []
        self._probe = probe
        self._aliases = {_alias(node) for node in probe.nodes}
        # Raw text may end in a line comment, which only a line end closes.
        self._keep_lines = any(token.kind == "raw" for token in probe.tokens)
        self._rows: list[list[Word | Slot]] = [[] for _ in probe.tokens]
        for index, token in enumerate(probe.tokens):
            if token.kind == "word":
                self._rows[index].append(self._word(index, token))
            else:
                slot = self._slot(index, token)
                if not self._rows[index]:
                    self._rows[index] = [Word(self._gap(index), token.position), slot]

    def items(self, indexes: range) -> Items:
        """The items for these tokens."""
        rows = (self._rows[index] for index in indexes)
        return tuple(item for row in rows for item in row if isinstance(item, Slot) or item.text)

    def _word(self, index: int, token: Token) -> Word:
        probe = self._probe
        text = self._gap(index) + self._text(index)
        function, type = probe.bare_name(index, "funcname"), probe.bare_name(index, "names")
        return Word(text, token.position, function, type)

    def _gap(self, index: int) -> str:
        tokens = self._probe.tokens
        if index == 0:
            return ""
        before, token = tokens[index - 1], tokens[index]
        if token.gap:
            return token.gap if self._keep_lines else " "
        if "raw" in (before.kind, token.kind) or before.kind == token.kind == "word":
            return ""
        return "" if before.text in ("(", "[", ".") or token.text in (*"(),.[]", "::") else " "

    def _text(self, index: int) -> str:
        probe = self._probe
        if probe.word(index) == "INTO" and probe.word(index - 1) in ("AS", "."):
            return '"into"'  # plpgsql would take it for its own INTO.
        return probe.tokens[index].text

    def _slot(self, index: int, token: Token) -> Slot:
        probe = self._probe
        if token.kind == "raw":
            return Slot("raw", token.pieces, token.position)
        if token.kind == "name":
            return Slot("name", token.pieces, token.position)
        if token.kind == "string":
            return self._string(index, Slot("string", token.pieces, token.position))
        slot = Slot("value", token.pieces, token.position)
        if not probe.nodes:
            named = probe.word(index - 1) in _BEFORE_NAME or probe.word(index + 1) == "."
            named = named and probe.word(index - 2) != "DISTINCT" and token.kind == "bare"
            return replace(slot, role="name") if named else self._listed(index, slot)
        node = probe.node_at(index, "ColumnRef", "ParamRef", "A_Const")
        if probe.needs_constant(index) or (node and node.kind == "A_Const"):
            if not (node and _literal_type(node)):
                return replace(slot, constant=True)
            if probe.tokens[index - 1].kind == "raw":
                return slot
            raise misplaced(token.position)
        if token.kind == "bare":
            if node is None or len(node.children("fields")) > 1:
                if f"{MARK}{index}" not in self._aliases or probe.word(index - 1) == "AS":
                    return replace(slot, role="name")
                if probe.tokens[index - 1].kind == "raw":
                    return slot
                raise misplaced(token.position)
            if _orders_or_groups(node):
                return replace(slot, role="column")
            if slot.hole.is_string and self._looks_like_name(node):
                if slot.hole.is_joined:
                    raise not_a_list(token.position)
                self.warnings.append(_meant_as_name(token.position))
        return self._listed(index, _situated(slot, node) if node else slot)

    def _listed(self, index: int, slot: Slot) -> Slot:
        """`IN (array)` becomes `= ANY (array)`, which takes an empty one too."""
        word = self._probe.word
        around = (word(index - 2), word(index - 1), word(index + 1))
        one_column = (word(index - 5), word(index - 3), around[0]) == ("(", ")", "VALUES")
        alone = around[0] in ("IN", "VALUES") and around[1:] == ("(", ")")
        if slot.hole.is_joined and alone and not one_column:
            raise not_a_list(slot.position)
        if slot.hole.is_array and word(index - 3) == "VALUES" and around[0] == "IN":
            raise not_a_list(slot.position)
        if not slot.hole.is_array or around != ("IN", "(", ")"):
            return slot
        negated = word(index - 3) == "NOT"
        if negated:
            self._rows[index - 3] = []
        position = self._probe.tokens[index - 2].position
        self._rows[index - 2] = [Word(" <> ALL" if negated else " = ANY", position)]
        return replace(slot, role="list")

    def _string(self, index: int, slot: Slot) -> Slot:
        probe = self._probe
        node = probe.node_at(index, "A_Const")
        if not probe.nodes:
            return replace(slot, constant=True)
        if _is_code(probe, index):
            _refuse_values_in_code(slot)
        if node is None or probe.word(index - 2) == "EXTRACT":
            return replace(slot, constant=True)
        if _orders_or_groups(node):
            raise Diagnostic(
                "a string in SQL quotes orders or groups nothing",
                slot.position,
                sqlstate=SYNTAX_ERROR,
                hint="Leave the quotes out to name a column.",
            )
        cast = node.parent.child("typeName") if node.parent else None
        if cast and "typmods" in cast.fields:
            return replace(slot, constant=True)  # A modifier changes how a constant is read.
        if cast and _literal_type(node):
            return self._typed_literal(index, _situated(slot, node), probe.index_of(cast))
        return _situated(slot, node)

    def _typed_literal(self, index: int, slot: Slot, first: int) -> Slot:
        """`interval '...'` becomes a CAST, the only form that takes a parameter."""
        names = self._probe.tokens[first:index]
        if first < 0 or any(t.kind != "word" or "CHAR" in t.word or t.word == "BIT" for t in names):
            return replace(slot, constant=True)
        spelling = " ".join(token.text for token in names)
        self._rows[first:index] = [[] for _ in names]
        self._rows[first] = [Word(self._gap(first) + "CAST(", names[0].position)]
        self._rows[index] = [slot, Word(f" AS {spelling})", names[0].position)]
        return slot

    def _looks_like_name(self, node: Node) -> bool:
        parent = node.parent
        if parent is None:
            return False
        if node.key in _FILTERS[:3] or parent.kind == "BoolExpr":
            return True
        if parent.kind == "FuncCall":
            alone = len(parent.children("args")) == 1 and _orders_or_groups(parent)
            return alone or parent.names("funcname")[-1] in _AGGREGATES
        if _is_comparison(parent) and node.key == "lexpr":
            others = (n for other in parent.children("rexpr") for n in other.walk())
            return not any(map(self._reads_table, others))
        select = parent.parent
        return bool(
            parent.kind == "ResTarget"
            and "name" not in parent.fields
            and select is self._probe.nodes[0]
            and ("fromClause" in select.fields and select.kind == "SelectStmt")
        )

    def _reads_table(self, node: Node) -> bool:
        named = node.kind == "ColumnRef" and not node.names("fields")[0].startswith(MARK)
        return named or node.kind == "SubLink"


def _alias(node: Node) -> str:
    owner = node.parent
    if node.kind == "ResTarget" and owner:
        selected = owner.kind == "SelectStmt" or owner.key in ("larg", "rarg", "returningClause")
        return str(node.fields.get("name", "")) if selected else ""
    return str(node.fields.get("aliasname", ""))


def _literal_type(constant: Node) -> bool:
    """Whether a constant follows its type's name, as in `date '...'`."""
    cast = constant.parent
    return cast is not None and cast.kind == "TypeCast" and cast.location < 0


def _orders_or_groups(node: Node) -> bool:
    for each in node.ancestry():
        parent = each.parent
        if each.key in _GROUPING or (parent and parent.kind == "SortBy"):
            return True
        if parent is None or parent.kind not in ("CollateClause", "GroupingSet", "RowExpr"):
            break
    return False


def _situated(slot: Slot, node: Node) -> Slot:
    parent = node.parent
    argument = parent is not None and parent.kind in ("FuncCall", "NullTest", "RowExpr")
    shapes = not any(
        each.key in _FILTERS
        or (each.parent and each.parent.kind in _WRITES and each.key != "returningClause")
        for each in node.ancestry()
    )
    stored = node.key in ("valuesLists", "items", "val")
    wide = stored or (parent is not None and _is_comparison(parent))
    return replace(slot, argument=argument, shapes=shapes, titles=_titles(node), takes_bigint=wide)


def _is_comparison(node: Node) -> bool:
    if node.kind != "A_Expr":
        return False
    return node.fields["kind"] != "AEXPR_OP" or node.names("name")[-1] in _COMPARISONS


def _titles(node: Node) -> bool:
    for each in node.ancestry():
        if each.kind == "ResTarget":
            return "name" not in each.fields
        if each.key not in ("val", "arg", "defresult"):
            break
    return False


def _is_code(probe: Probe, index: int) -> bool:
    kind = probe.nodes[0].kind
    if kind == "DoStmt":
        return probe.word(index - 1) != "LANGUAGE"
    return kind == "CreateFunctionStmt" and probe.word(index - 1) == "AS"


def _refuse_values_in_code(slot: Slot) -> None:
    for piece in slot.pieces:
        if not isinstance(piece, str) and piece.wrapper is None:
            raise Diagnostic(
                "a value interpolated into a routine's body would become code",
                piece.position,
                hint="Use #{quote_literal(...)} for a value, #{ident(...)} for a name, "
                "or #{raw(...)} for code.",
            )


def _meant_as_name(position: int) -> Diagnostic:
    return Diagnostic(
        "this String is passed as a value, but looks meant as a name or as SQL",
        position,
        sqlstate=WARNING,
        hint="Write #{ident(...)} for a column's name, or bind it as $1 to say that it is a value.",
    )
