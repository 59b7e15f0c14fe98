"""Objects that Ruby shares and SQL copies: Ruby's answer, or a refusal."""

import pytest

from tests.support import gaps
from tests.support.compare import differences, gaps_of

SIGNATURE = "(n int) RETURNS text"
CALLS = [(0,), (1,), (3,)]

MUST_WORK = [
    "s = 'a'; case (s if n > 0) when nil then 'nil' else 'some' end",
    "a = [[1]].map(&:dup); t = (a[0] if n > 0); t << 2 if t; [a, t]",
    "a = [1]; b = a; b << n; a",
    "a = [1]; b = a; a << n; b",
    "a = [1]; b = a; c = b; c << n; [a, b, c]",
    "a = [1]; b = a.dup; b << n; [a, b]",
    "a = [1]; b = a; b += [n]; [a, b]",
    "a = [1]; b = a; a = [2]; b << n; [a, b]",
    "s = 'a'; t = s; t << n.to_s; s",
    "s = 'a'; t = s.to_s; t << 'b'; s",
    "a = b = []; a << n; b",
    "def add(list, x) = list << x\nxs = []; add(xs, n); add(xs, 2); xs",
    "def shout(s); s << '!'; nil; end\nt = 'hi'; shout(t); t",
    "def reset(list); list = []; list << 1; end\nxs = [n]; reset(xs); xs",
    "words = ['a', 'b']; words.each { |w| w << '!' }; words",
    "rows = [[1], [2]].map(&:dup); rows.each { |r| r << n }; rows",
    "grid = Array.new(2) { Array.new(2, 0) }; grid[0][1] = n; row = grid[1]; row[0] = 5; grid",
    "h = {a: [1], b: 'x'}; h[:a] << n; h[:b] << 'y'; h",
    "h = {}; (h[n] ||= []) << 1; (h[1] ||= []) << 2; h",
    "h = Hash.new { |hash, k| hash[k] = [] }; h[n] << 1; h[1] << 2; h",
    "h = {}; [1, n, 1].each { |k| e = (h[k] ||= {count: 0}); e[:count] += 1 }; h",
    "h = {}; [1, n, 1].each { |k| e = h[k]; e = h[k] = {c: 0} if e.nil?; e[:c] += 1 }; h",
    "h = {}; list = h[:k] = []; list << n; h",
    (
        "lines = []; line = ''; %w[a b c d].each { |w| if line.size > n then lines << line; "
        "line = w.dup else line << w end }; lines << line"
    ),
    "out = []; n.times { |i| row = []; row << i; row << i; out << row }; out",
    "old = [0, 0]; cur = [0, 0]; n.times { cur[0] = old[0] + 1; old, cur = cur, old }; old",
    "stack = [1, 2, n]; stack.push(stack.pop + stack.pop); stack",
    "stack = [1, n]; stack + [stack.pop]",
    "xs = [1, 2, n]; xs[0] + xs.shift + xs[0]",
    "q = [1]; q.each { |x| q << x + 1 if x < n }; q",
    "xs = [1, 2, 3]; t = 0; xs.each { |x| xs = [9]; t += x }; [t, xs]",
    "[1, n].each_with_object([]) { |x, acc| acc << x }",
    "[1, n].inject([]) { |acc, x| acc << x }",
    "[1, n].each_with_object({list: [], sum: 0}) { |x, a| a[:list] << x; a[:sum] += x }",
    "[].tap { |a| a << n }",
    (
        "rows = [1, n].map { |i| {id: i, rank: 0} }.select { |r| r[:id] > 0 }; "
        "rows.each_with_index { |r, i| r[:rank] = i + 1 }; rows"
    ),
    "groups = []; current = []; groups << current; current << n; groups",
    (
        "groups = []; current = nil; [1, 2, n].each { |x| if current.nil? || x.odd? then "
        "current = []; groups << current end; current << x }; groups"
    ),
    "groups = []; [1, 2, n].each { |x| groups << [] if x.odd?; groups.last << x }; groups",
    "list = []; h = {items: list}; list << n; h",
    "s = 'a'; \"#{s} #{s << 'b'} #{s}\".size + n",
    "names = ['a']; first = names[0]; names[0] = 'z'; [first, names]",
]

MAY_BE_REFUSED = [
    "s = 'a'; t = (s if n > 0); t << 'b' if t; [s, t]",
    "a = [1]; [(a if n > 0), a << 2]",
    "a = [1]; b = [2]; (n > 0 ? a : b) << 3; [a, b]",
    "a = [1]; b = n > 0 ? a : [2]; b << 3; a",
    "rows = Array.new(2, []); rows[0] << n; rows",
    "rows = [[0]] * 2; rows[0][0] = n; rows",
    "x = []; rows = [x, x]; rows[0] << n; rows",
    "x = []; rows = []; 2.times { rows << x }; rows[0] << n; rows",
    "x = ['a']; y = x.dup; y[0] << 'b'; x",
    "x = [['a']]; y = x.select { true }; y[0] << 'b'; x",
    "x = ['a', 'b']; y = x + x; y[0] << '!'; y",
    "x = ['a']; y = []; 2.times { x.each { |s| y << s } }; y[0] << '!'; y",
    "h = Hash.new([]); h[1] << n; h[2]",
    "s = 'a'; h = {k: s}; h[:k] << 'b'; s",
    "s = 'a'; h = {}; h[1] = s; h[2] = s; h[1] << 'b'; h",
    "a = [[1]]; b = a[0]; a.shift; b << n; [a, b]",
    "a = [[1], [2]]; b = a[0]; a.reverse!; b << n; a",
    "a = [[1], [2]]; b = a[0]; a[0] = [5]; b << n; [a, b]",
    "a = [1].freeze; a << n; a",
    "a = ['x']; a.freeze; a[0] = 'y'; a",
    "a = [1]; b = a; n.times { b << 1; b = [] }; a",
    "a = [1]; f = -> { a }; f.() << n; a",
    "a = ['x', 'yy']; a.max_by(&:size) << '!'; a",
    "a = ['x']; a.first(1).each { |s| s << '!' }; a",
    "h = {a: 'x'}; h.values[0] << '!'; h",
    "h = {a: 'x'}; g = h.merge(b: 'y'); g[:a] << '!'; h",
    "a, b = [], []; c, d = a, b; c << n; [a, b]",
    "s = 'a'; t = s.presence; t << 'b'; s",
    "s = 'a'; t = begin; s; rescue; ''; end; t << 'b'; s",
    "s = 'a'; t = loop { break s }; t << 'b'; s",
    "a = [1]; a + (a << n)",
    "a = [1]; b = a; [b, a << n]",
]


def shown(body):
    definitions, _, rest = body.rpartition("\n")
    return f"{definitions}\n({rest}).inspect"


@pytest.mark.parametrize("body", MUST_WORK)
def test_gives_rubys_answer(db, rails, body):
    assert differences(db, rails, SIGNATURE, shown(body), CALLS) == []


@pytest.mark.parametrize("body", MAY_BE_REFUSED)
def test_gives_rubys_answer_or_is_a_known_gap(db, rails, body):
    found = gaps_of(db, rails, SIGNATURE, shown(body), CALLS, body)
    gaps.expect("sharing", found, among=[body])


def test_every_known_gap_is_a_program():
    gaps.expect_only("sharing", MAY_BE_REFUSED)
