"""Writes a tree back as Ruby with every group in parentheses, so that Ruby can compare the two."""

import math

from plx_py.syntax import ast


def unparse(node):
    return "" if node is None else _WRITERS[type(node)](node)


def group(node):
    if isinstance(node, ast.Splat | ast.BlockPass) or (type(node) is ast.Hash and not node.braces):
        return unparse(node)
    return f"({unparse(node)})"


def listed(nodes, write=group):
    return ", ".join(write(node) for node in nodes if node)


def quote(text):
    return "".join(c if c.isalnum() or c == " " else f"\\u{{{ord(c):x}}}" for c in text)


def parts(node, write=quote):
    return "".join(
        write(part.value) if isinstance(part, ast.Text) else f"#{{{unparse(part)}}}"
        for part in node.parts
    )


def constant(node):
    if isinstance(node.value, float) and math.isinf(node.value):
        return "1e999" if node.value > 0 else "-1e999"
    return "nil" if node.value is None else repr(node.value).lower()


def pairs(node):
    text = ", ".join(f"{group(k)} => {group(v)}" if k else f"**{group(v)}" for k, v in node.pairs)
    return f"{{{text}}}" if node.braces else text


def param(node):
    default = group(node.default) if node.default else ""
    return {
        "required": node.name,
        "optional": f"{node.name} = {default}",
        "rest": f"*{node.name}",
        "keyword": f"{node.name}: {default}",
        "keyrest": f"**{node.name}",
        "block": f"&{node.name}",
        "nested": node.targets and target(node.targets).replace(",)", ")"),
    }[node.kind]


def names(node):
    if isinstance(node, ast.Targets):
        return [name for item in node.items for name in names(item)]
    if isinstance(node, ast.Splat):
        return names(node.value)
    if isinstance(node, ast.Param):
        return names(node.targets) or [node.name]
    return [node.name] if node else []


def header(block, opener, closer):
    """Parameters, then every other local of the block, declared so that its scope is compared."""
    if block.params and block.params[0].name == "_1":
        return ""
    text = listed(block.params, param)
    last = block.params[-1] if block.params else None
    if last and last.kind == "rest" and last.start == last.end:
        text = text.removesuffix("*")
    given = {name for each in block.params for name in names(each)}
    others = ", ".join(name for name in block.locals if name not in given)
    return f"{opener}{text}{'; ' if others else ''}{others}{closer}" if text or others else ""


def call(node):
    passed = node.block if isinstance(node.block, ast.BlockPass) else None
    args = listed([*node.args, passed])
    block = node.block if isinstance(node.block, ast.Block) else None
    suffix = f" {{ {header(block, '|', '|')} {unparse(block.body)}\n}}" if block else ""
    if not node.receiver:
        return f"{node.name}({args}){suffix}"
    if node.name == "=~" and len(node.args) == 1 and not node.parens:
        return f"{group(node.receiver)} =~ {args}"
    return f"{group(node.receiver)}{'&.' if node.safe else '.'}{node.name}({args}){suffix}"


def target(node):
    if isinstance(node, ast.Targets):
        return f"({targets(node)})"
    if isinstance(node, ast.Splat):
        return "*" + (target(node.value) if node.value else "")
    if not isinstance(node, ast.Call):
        return unparse(node)
    if node.name == "[]":
        return f"{group(node.receiver)}[{listed([*node.args, node.block])}]"
    return f"{group(node.receiver)}{'&.' if node.safe else '.'}{node.name}"


def targets(node):
    if not isinstance(node, ast.Targets):
        return target(node)
    lone = len(node.items) == 1 and not isinstance(node.items[0], ast.Splat)
    return listed(node.items, target) + ("," if lone else "")


def conditional(node):
    if node.then and node.otherwise:
        if node.then.start > node.otherwise.start:
            first = clause(f"unless {group(node.test)}", node.otherwise)
            return f"{first}{clause('else', node.then)}end"
        return f"if {group(node.test)}\n{unparse(node.then)}\nelse\n{unparse(node.otherwise)}\nend"
    keyword, body = ("if", node.then) if node.then else ("unless", node.otherwise)
    if body.start < node.test.start:
        return f"({group(body)} {keyword} {group(node.test)})"
    return f"{keyword} {group(node.test)}\n{unparse(body)}\nend"


def loop(node):
    if node.body_first:
        return f"{unparse(node.body)} while {group(node.test)}"
    if node.body.start < node.test.start:
        return f"(nil; {unparse(node.body)}) while {group(node.test)}"
    return f"while {group(node.test)}\n{unparse(node.body)}\nend"


def clause(keyword, body):
    return f"{keyword}\n{unparse(body)}\n" if body else ""


def rescue(node):
    variable = f" => {target(node.target)}" if node.target else ""
    return clause(f"rescue {listed(node.classes)}{variable}", node.body)


def begin(node):
    rescues = "".join(map(rescue, node.rescues))
    rest = clause("else", node.otherwise) + clause("ensure", node.ensure)
    return f"{clause('begin', node.body)}{rescues}{rest}end"


def case(node, clauses):
    subject = group(node.subject) if node.subject else ""
    return f"case {subject}\n{''.join(clauses)}{clause('else', node.otherwise)}end"


def in_clause(node):
    guard = f" if {group(node.guard)}" if node.guard else ""
    if isinstance(node.guard, ast.Not) and node.guard.start == node.guard.value.start:
        guard = f" unless {group(node.guard.value)}"
    return clause(f"in {pattern(node.pattern)}{guard} then", node.body)


def pattern(node):
    match node:
        case ast.Pin(value=ast.Local() | ast.Global()):
            return f"^{unparse(node.value)}"
        case ast.Pin():
            return f"^({group(node.value)})"
        case ast.Alternatives():
            return f"({' | '.join(map(pattern, node.patterns))})"
        case ast.Capture():
            return f"({pattern(node.pattern)} => {node.target.name})"
        case ast.ArrayPattern():
            return f"{unparse(node.const)}[{listed(node.items, pattern)}]"
        case ast.HashPattern():
            items = [f'"{quote(key)}": {pattern(value)}' for key, value in node.pairs]
            items += (
                [f"**{node.rest.name}"] if node.rest else ["**nil"] * (node.exact and bool(items))
            )
            text = ", ".join(items)
            return f"{unparse(node.const)}({text or '**nil'})" if node.const else f"{{{text}}}"
        case ast.Splat():
            return target(node)
        case ast.Range():
            return f"({unparse(node.low)}{'...' if node.exclusive else '..'}{unparse(node.high)})"
        case ast.Array():
            letter = "I" if node.items and isinstance(node.items[0], ast.Sym) else "W"
            words = (parts(item, lambda t: quote(t).replace(" ", "\\s")) for item in node.items)
            return f"%{letter}[{' '.join(words)}]"
    return unparse(node)


def definition(node):
    owner = f"{group(node.owner)}." if node.owner else ""
    head = f"def {owner}{node.name}({listed(node.block.params, param)})"
    return clause(head, node.block.body) + "end"


def declaration(node):
    head = (
        f"class << {group(node.name)}"
        if node.kind == "singleton"
        else f"{node.kind} {unparse(node.name)}"
    )
    return (
        clause(f"{head} < {group(node.parent)}" if node.parent else head, node.block.body) + "end"
    )


def super_call(node):
    text = call(node.call)
    return text.replace("()", "", 1) if node.bare else text


_WRITERS = {
    ast.Program: lambda n: unparse(n.body),
    ast.Constant: constant,
    ast.Str: lambda n: f'"{parts(n)}"',
    ast.Sym: lambda n: f':"{parts(n)}"',
    ast.Regex: lambda n: f"%r\x01{parts(n, str)}\x01{n.flags}",
    ast.Array: lambda n: f"[{listed(n.items)}]",
    ast.Hash: pairs,
    ast.Range: lambda n: f"({group(n.low)}{'...' if n.exclusive else '..'}{group(n.high)})",
    ast.Self: lambda n: "self",
    ast.Local: lambda n: n.name,
    ast.Const: lambda n: "::" * n.top + n.name,
    ast.ConstOf: lambda n: f"{group(n.owner)}::{n.name}",
    ast.Class: declaration,
    ast.Super: super_call,
    ast.Global: lambda n: n.name,
    ast.Splat: lambda n: f"*{group(n.value)}",
    ast.BlockPass: lambda n: f"&{group(n.value)}",
    ast.Lambda: lambda n: f"->{header(n.block, '(', ')')} {{ {unparse(n.block.body)}\n}}",
    ast.Call: call,
    ast.MatchAssign: lambda n: f"{group(n.call.receiver)} =~ {group(n.call.args[0])}",
    ast.Yield: lambda n: f"yield({listed(n.args)})",
    ast.Assign: lambda n: f"{targets(n.target)} = {group(n.value)}",
    ast.OpAssign: lambda n: f"{target(n.target)} {n.op}= {group(n.value)}",
    ast.Annotation: lambda n: unparse(n.subject),
    ast.And: lambda n: f"{group(n.left)} && {group(n.right)}",
    ast.Or: lambda n: f"{group(n.left)} || {group(n.right)}",
    ast.Not: lambda n: f"!{group(n.value)}",
    ast.Defined: lambda n: f"defined?({group(n.value)})",
    ast.If: conditional,
    ast.Case: lambda n: case(n, (clause(f"when {listed(w.tests)}", w.body) for w in n.whens)),
    ast.CaseIn: lambda n: case(n, map(in_clause, n.clauses)),
    ast.Matches: lambda n: (
        f"({group(n.value)} {'=>' if n.required else 'in'} {pattern(n.pattern)})"
    ),
    ast.While: loop,
    ast.For: lambda n: clause(f"for {targets(n.target)} in {group(n.source)}", n.body) + "end",
    ast.Seq: lambda n: "\n".join(unparse(each) or "()" for each in n.statements),
    ast.Begin: begin,
    ast.Jump: lambda n: f"{n.kind} {group(n.value) if n.value else ''}",
    ast.Def: definition,
}
