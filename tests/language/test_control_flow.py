"""Branches, loops, jumps and inlining, against real Ruby."""

import pytest

NUMBERS = (-2, 0, 1, 3, 7)

BODIES = [
    "n > 2 ? 'big' : n",
    "x = n.nil? ? 0 : n * 2; x + 1",
    "[n && n + 1, n || 9, !n, (n and 1), (n or 2)]",
    "n && n > 1 && 'many' || 'few'",
    "(n || 0) > 1 && 'many'",
    "n == 0 ? 0 : 1 / 0",
    "n.nil? || n > 0 || 1 % 0 == 0",
    "x = 1; x = x.to_s + 'a'; x = [x, x + 'b']; x",
    "total = 0.0; n.times { |i| total += i / 2 }; total",
    "out = []; i = 0; while i < n; i += 1; next if i == 2; break if i > 5; out << i; end; out",
    "i = 0; r = until i >= n do i += 2; break i * 10 if i == 4 end; [r, i]",
    "i = 0; begin; i += 1; next if i < 3; n -= 1; end until n < 0; i",
    "out = []; for a, b in [[1, 2], [3, n]] do out << a + b end; [out, a, b]",
    "out = []; (1..).each { |i| break if i > n; out << i }; out",
    "out = []; 1.step(by: 3, to: n) { |i| out << i }; out",
    "out = []; 0.5.step(n, 0.75) { |x| out << x }; out",
    "out = []; (0.0...n.to_f).step(0.7) { |x| out << x }; out",
    "out = []; n.downto(0) { |i| x ||= i; out << x }; out",
    "out = []; (n..3).step(2) { |i| out << i }; out",
    "(1..n).each { |i| (1..i).each { |j| return [i, j] if i * j == 6 } }; nil",
    "r = 3.times { |i| break i * 2 if i == n }; r",
    "x = catch(:found) { (1..5).each { |i| throw :found, i if i == n }; 0 }; x",
    "case n when 0, 1 then :low when 2..5 then :mid when Integer then :other else :none end",
    "small = [0, 1]; case n when *small then 'small' when ->(v) { v && v > 5 } then 'big' end",
    "a, (b, c), *d = 1, [2, n], 4, 5; [a, b, c, d]",
    "*a, b = [1, 2, 3].take(n.abs); [a, b]",
    "a, b = n; [a, b]",
    "xs = [1].take(n.abs); xs[0] = xs.first; xs",
    "off = false; off = off if n == 1; (1 >= n) && off ? 1 : 2",
    "a = [1, 2]; a[0], a[1] = a[1], a[0] + n; a",
    "a, b = 0, 1; n.times { a, b = b, a + b }; a",
    "xs = [1, 2]; [0, *xs, *(1..n), *nil, 9]",
    "def twice(x) = x * 2\ndef quad(x) = twice(twice(x))\nquad(n) + twice(1)",
    "def each_twice; yield 1; yield 2; end\nt = 0; each_twice { |i| t += i * n }; t",
    "def run(x, &blk) = blk.call(x)\nrun(n) { |v| v + 1 }",
    "def opt(a, b = a + 1, *r, k: 5, **o) = [a, b, r.size, k, o.size]\nopt(n, 2, 3, z: 1) + opt(n)",
    "def first_even(xs); xs.each { |x| return x if x.even? }; nil; end\nfirst_even([1, n, 4])",
    "def bump(x); x += 1; x; end\n[bump(n), n]",
    "def maybe = block_given? ? yield : 'none'\n[maybe, maybe { 'some' }]",
    "k = 1; f = -> { k += n }; f.(); f.call; k",
    "ops = {1 => ->(a) { a + 1 }, 3 => ->(a) { a * 2 }}; ops[n]&.call(n)",
    "rules = [->(v) { v > 1 }, ->(v) { v.odd? }]; rules.count { |rule| rule.call(n) }",
    "f = n > 1 ? ->(v) { v + 1 } : ->(v) { v - 1 }; f.(n)",
    "adder = ->(k) { ->(v) { v + k } }; a, b = adder.(2), adder.(n); [a.(1), b.(1)]",
    "def counter; count = 0; -> { count += 1 }; end\nc = counter; n.times { c.call }; c.call",
    "def total(*all) = all.sum\ndef add(a, b) = a + b\nxs = (0..n).to_a; total(*xs) + add(*xs)",
    "%w[a b].each_with_object({}).with_index { |(w, h), i| h[w] = i + n }",
    "f = proc { |a, b| [a, b] }; f.call(n)",
    "add = ->(a) { a + 1 }; twice = ->(f, x) { f.(f.(x)) }; twice.(add, n)",
    "case [n, 1]; in [nil, _]; 'nil'; in [Integer => a, b] if a > b; 'gt'; in _; 'le'; end",
    "case {a: n, b: 'x'}; in {a: 0}; 'zero'; in {a: Integer => v, b:}; b * v.abs; end",
    "case [1, 3, 7, 9]; in [*, ^n, after, *] then after; else 0; end",
    "(n in 1 | 3) ? 'odd' : 'other'",
    "{total: n} => {total:}; total",
    '"#{n.nil? ? :none : n} #{n || "no"} #{1.5 if n}"',
    "i = n; [i, i += 1, i].sum + (i *= 2) + i",
    "n&.succ&.to_s&.length",
    "x = nil; x &&= 1; y = 1; y &&= n; [x, y]",
    "n.then { _1 * 2 }.tap { |v| v + 1 }",
    "[n.is_a?(Integer), n.is_a?(Comparable), n.nil?, n.class.name, Integer === n]",
    "[n == 1.0, n.eql?(1.0), n <=> 1, n <=> 'a', n == 'a', 9007199254740993 > 9007199254740992.0]",
    "nan = 0.0 / 0; x = n.to_f; [nan == nan, nan > x, nan < x, x <= nan, x >= nan, (nan <=> x)]",
    "[n % 4, n / 4, n % 3, n / 3, n % -3, -n, n**2, n & 6, n << 2]",
]

RESCUES = [
    "begin; raise(n == 1 ? KeyError : TypeError, 'x'); rescue IndexError => e; e.message; end",
    "begin; 6 / n; rescue ZeroDivisionError, TypeError => e; e.class.name; end.to_s",
    "begin; n + 1; rescue NoMethodError => e; e.message.start_with?('undefined') ? -1 : -2; end",
    "begin; [1].fetch(n); rescue IndexError, TypeError; -1; end",
    "begin; {1 => 2}.fetch(n); rescue IndexError => e; e.is_a?(KeyError) ? -1 : -2; end",
    (
        "log = []; (0..3).each { |i| begin; next if i == n; break if i == 2; log << i; "
        "ensure; log << -i; end }; log"
    ),
    "l = []; begin; begin; 1 / n; ensure; l << 1; end; rescue; l << 2; ensure; l << 3; end; l",
    "l = []; begin; begin; return l.dup if n == 1; ensure; l << 1; end; ensure; l << 2; end; l",
    "begin; 1; rescue; 2; else; 6 / n; end",
    "t = 0; begin; t += 1; raise 'x' if t < n.to_i; t; rescue; retry; ensure; t += 100; end",
    (
        'begin; begin; 1 / n; rescue => e; raise ArgumentError, "was #{e.message}"; end; '
        "rescue ArgumentError => e; e.message; end.to_s"
    ),
    "x = nil; begin; raise KeyError, 'k' if n == 1; rescue => e; x = e; end; raise x if x; 0",
    (
        "begin; raise ArgumentError if n == 1; raise TypeError.new('t') if n == 3; 'ok'; "
        'rescue => e; "#{e.class}: #{e.message}"; end'
    ),
    "def safe(x); 6 / x; rescue ZeroDivisionError; 0; end\n[safe(n), safe(2)]",
    "[1, n].map do |x|\n 6 / x\nrescue\n -1\nend",
    "x = 1; begin; x = 2; x = 6 / n; x += 1; rescue; x *= 10; end; x",
    "def f(n); return 1 if n == 1; 2; ensure; raise 'late' if n == 3; end\nf(n)",
    "begin; n + (1 / 0); rescue ZeroDivisionError; 1; rescue NoMethodError; 2; end",
    "begin; 1 / n; rescue => e; case e when ZeroDivisionError then 7 else raise end; end",
]


@pytest.mark.parametrize("body", BODIES + RESCUES)
def test_agrees_with_ruby(agrees, body):
    definitions, _, rest = body.rpartition("\n") if body.startswith("def ") else ("", "", body)
    shown = f"{definitions}\nlambda do\n{rest}\nend.call.inspect"
    ends = not any(endless in body for endless in ("..n", "n..", "step("))
    agrees("(n int) RETURNS text", shown, *NUMBERS, *[None] * ends)


def test_code_after_a_shared_object_is_not_dropped(agrees):
    body = """
        notes = []
        share = begin
          100 / n
        rescue ZeroDivisionError
          notes << "zero"
        ensure
          notes << "done"
        end
        raise ArgumentError, "too many" if n > 3
        [share, notes].inspect
    """
    agrees("(n int) RETURNS text", body, 0, 2, 4)
