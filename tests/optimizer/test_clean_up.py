"""Random trees, printed as they are and after the optimiser, must behave alike on a server."""

import os
import random

import psycopg

from plx_py import ir
from plx_py.emit.printer import print_aligned, print_listing
from plx_py.optimize import optimize_function

ARGUMENTS = [(1, 2), (0, None), (None, -3), (7, 0), (2**62, 4)]


def number(value):
    return ir.Lit(value, ir.BIGINT)


class Trees:
    """Makes a function of two bigints that emits bigints, in the naive style of lowering."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parameters = tuple(ir.Var(n, ir.BIGINT, "parameter", i) for i, n in enumerate("ab", 1))
        self.assignable = [ir.Var("x", ir.BIGINT, "local"), self.parameters[0]]
        self.assignable += [ir.Var("t", ir.BIGINT) for _ in range(4)]
        self.recent = list(self.parameters)
        self.counters = []

    def function(self):
        body = self.body(3, [], [])
        return ir.Function(self.parameters, (*body, ir.ReturnNext(1, self.ref())), (ir.BIGINT,))

    def ref(self):
        pool = self.recent[-2:] * 4 + self.counters + self.assignable + [self.parameters[1]]
        var = self.random.choice(pool)
        return ir.Cast(ir.Ref(var), ir.BIGINT) if var.kind == "counter" else ir.Ref(var)

    def value(self, depth=2):
        pick = self.random.random()
        if depth == 0 or pick < 0.3:
            return self.ref()
        if pick < 0.45:
            return ir.Guard(self.ref(), self.random.choice(["NoMethodError", "TypeError"]), "m")
        if pick < 0.75:
            op = self.random.choice("+-*/")
            left = ir.Guard(self.value(depth - 1), "ArgumentError", "m")
            if self.random.random() < 0.5:
                return ir.Op(op, left, number(self.random.choice([0, 1, -2])))
            return ir.Op(op, left, ir.Guard(self.value(depth - 1), "KeyError", "m"))
        if pick < 0.85:
            return ir.Form("COALESCE", (self.value(depth - 1), self.value(depth - 1)))
        return ir.Case(((self.test(depth - 1), self.value(depth - 1)),), self.value(depth - 1))

    def test(self, depth=1):
        pick = self.random.random()
        if pick < 0.3:
            return ir.Unary(self.random.choice(["IS NULL", "IS NOT NULL"]), self.ref())
        if pick < 0.45 and depth:
            return ir.Op(self.random.choice(["AND", "OR"]), self.test(0), self.test(0))
        if pick < 0.55 and depth:
            return ir.Unary(self.random.choice(["NOT", "IS TRUE", "IS NOT TRUE"]), self.test(0))
        op = self.random.choice(["<", "=", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"])
        right = self.ref() if "DISTINCT" in op else number(self.random.randrange(3))
        return ir.Op(op, self.value(depth), right)

    def body(self, depth, exits, loops):
        count = self.random.randrange(1, 5)
        return tuple(self.statement(depth, exits, loops) for _ in range(count))

    def statement(self, depth, exits, loops):
        pick = self.random.random()
        if pick < 0.45 or (depth == 0 and pick >= 0.65):
            constant = number(self.random.choice([0, 1, 5, None]))
            value = constant if self.random.random() < 0.35 else self.value()
            self.recent.append(self.random.choice(self.assignable))
            return ir.Assign(1, ir.Ref(self.recent[-1]), value)
        if pick < 0.55:
            return ir.ReturnNext(1, self.value())
        if pick < 0.65:
            jumps = [ir.Exit(1, label) for label in exits] + [ir.Continue(1, x) for x in loops]
            jump = self.random.choice(jumps or [ir.ReturnNext(1, self.ref())])
            return jump if self.random.random() < 0.4 else ir.If(1, self.test(), (jump,))
        if pick < 0.8:
            then = self.body(depth - 1, exits, loops) if self.random.random() < 0.9 else ()
            otherwise = self.body(depth - 1, exits, loops) if self.random.random() < 0.5 else ()
            return ir.If(1, self.test(), then, otherwise)
        label = ir.Label("l")
        if pick < 0.92:
            body = self.body(depth - 1, [*exits, label], loops)
            if self.random.random() < 0.5:
                return ir.Block(1, label, body)
            rescue = ir.Handler(1, (), self.body(depth - 1, [*exits, label], loops))
            return ir.Block(1, label, body, (rescue,))
        counter = ir.Var("i", ir.INTEGER, "counter")
        self.counters.append(counter)
        body = self.body(depth - 1, [*exits, label], [*loops, label])
        self.counters.pop()
        return ir.ForRange(1, label, counter, number(0), number(self.random.choice([-1, 2])), body)


def outcomes(db, function):
    db.execute(
        "CREATE OR REPLACE FUNCTION pg_temp.tree(a bigint, b bigint) RETURNS SETOF bigint "
        f"LANGUAGE plpgsql AS $tree${print_aligned(function)}$tree$"
    )
    results = []
    for arguments in ARGUMENTS:
        try:
            with db.scratch():
                results.append(db.column("SELECT pg_temp.tree(%s::int8, %s::int8)", *arguments))
        except psycopg.Error as error:
            results.append(error.sqlstate)
    return results


def test_random_trees_keep_their_results_and_errors(db):
    for seed in range(int(os.environ.get("PLRUBY_TREES", "200"))):
        naive = Trees(seed).function()
        tidy = optimize_function(naive, lambda: None, full=True)
        assert outcomes(db, tidy) == outcomes(db, naive), (
            f"seed {seed}\n{print_listing(naive)}\n{print_listing(tidy)}"
        )
