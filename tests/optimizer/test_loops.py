"""Loops that are rewritten to grow as Ruby's do give Ruby's results, short and long."""

import tomllib
from pathlib import Path

import pytest

from tests.support.database import definition

BODIES = tomllib.loads(Path(__file__).with_name("loops.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", BODIES)
def test_a_loop(agrees, name):
    agrees("(n integer) RETURNS bigint", BODIES[name], 3, 40, 700, rails=True)


@pytest.mark.parametrize(
    "body",
    [
        "words.compact.inspect",
        '[("a" if words.any?), words.last].compact.join("-")',
        '["PO", words.size, words.first].join("-")',
        'return "none" if words.empty?\n%w[a b].include?(words.first).to_s',
        '"#{"person".pluralize(words.size)} #{"boxes".singularize}"',
    ],
)
def test_a_short_array(agrees, body):
    agrees("(words text[]) RETURNS text", body, [], [None], ["b", None, "é"], None, rails=True)


def test_a_long_case(agrees):
    arms = "".join(f'when {n} then "n{n}"\n' for n in range(400))
    agrees("(n integer) RETURNS text", f"case n\n{arms}end", 0, 399, 400, None)


@pytest.mark.parametrize(
    "body",
    [
        "[[0, 10, 5], [10, 90, 3], [90, nil, 1]].sum { |a, b, c| ([n, b].compact.min - a) * c }",
        "[3, 0, 2].sum { |k| n && n > 5 ? 12 / k : k }",
        "[1, nil, 3].sum { |k| n == 0 ? 0 : 10 / (n - 7) + k }",
        "t = 0; [n, 2, 7].each { |k| next if k == 2; break if k == n && t > 0; t += k }; t",
        "a, b, c = [n, 4].map { |k| k * 2 }; [a, b, c].compact.sum",
        "xs = [1, 2]; t = 0; xs.each { |k| xs << n if xs.size < 4; t += k }; t",
        "out = []; begin; [4, n].each { |k| out << 8 / k }; rescue ZeroDivisionError; end; out.sum",
        "k = 9; for k in [n, 3] do return 1 if k == 7 end; k",
    ],
)
def test_a_loop_over_a_few_items(agrees, body):
    agrees("(n integer) RETURNS bigint", body, 0, 7, 50, None)


@pytest.mark.parametrize(
    "body",
    [
        "[a, b].compact.max&.to_f.to_s",
        "[a, 40].min.to_f.to_s",
        "[b, a].max.to_f.to_s",
        'format("%.2f|%.0f", a, b)',
        "[a.floor, a.ceil, b.floor(0).to_f].inspect",
    ],
)
def test_a_few_decimals(agrees, body):
    calls = [("1.5", "-2.50"), ("NaN", None), ("NaN", 1), (None, None), ("0.125", "1e9"), (0, 3)]
    agrees("(a numeric, b numeric) RETURNS text", body, *calls, rails=True)


@pytest.mark.parametrize(
    "body",
    [
        "doc.compact.to_json",
        "doc.sort.to_json",
        'doc.map { |k, v, w| "#{k}=#{v}#{w}" }.join(",")',
        "doc.map { |item| item < word }.to_json",
        "doc.map { |item| [item >= x, x > item] }.to_json",
    ],
)
def test_a_small_document(agrees, body):
    docs = [[3, 1.5, 3.0, -1], ["b", "é", "B", ""], {"a": None, "b": [1]}, [[1, None, 3], None], []]
    calls = [(doc, word, x) for doc in docs for word, x in (("b", 2.0), (None, None))]
    calls.append((docs[0], "", "NaN"))
    agrees("(doc jsonb, word text, x float8) RETURNS text", body, *calls, rails=True)


def test_a_choice_of_date_patterns(agrees):
    body = 'day.strftime(n > 1 ? "%b %-d" : n == 1 ? "%e.%m." : "%A")'
    calls = [("2024-03-05", n) for n in (0, 1, 2, None)]
    agrees("(day date, n int) RETURNS text", body, *calls, (None, 1))


@pytest.mark.parametrize(
    "body",
    [
        r's.gsub(/[\\;,]/) { |c| "\\#{c}" }',
        r's.gsub("a") { "\\1\\" }.sub(/(b)/) { "<#{_1}|#{_1}\\0&>" } + $1.to_s',
        r't = s.dup; t.gsub!("") { "-" }; t.gsub(",", "\\\\,")',
        '[s.split(",").first, s.split(";a")[0]].inspect',
        "s.camelize",
        '[s.chars.count("a"), s.bytes.count(97)].inspect',
        "s.bytes.each_cons(2).map { |a, b| b - a }.inspect",
        "xs = s.bytes; xs.each_cons(2) { |a, b| xs[2] = a + b if xs.size > 2 }.inspect",
        "{ a: s.presence, b: s[3], c: 1 }.compact.to_json",
    ],
)
def test_a_short_text(agrees, body):
    texts = ["", ",", ",a", "a\\b;ab,é", "admin/user__roles_", "_x/_y", None]
    agrees("(s text) RETURNS text", body, *texts, rails=True)


@pytest.mark.parametrize(
    "body",
    [
        """x = t = 0; w = [0, n]; [0, 1].each { x = w[0] }
        2.times { while x < 5 do t += 1; x += 1 end }; t""",
        """a = [7] * 300 + [nil]; t = 0; [0, 1].each { t = a[0] }
        begin; a.each { |v| t += 1 if v + 1 > 0 }; rescue NoMethodError; end; t""",
        "a = []; t = 0; n.times { |i| a.each_cons(2) { |x, y| t += y - x }; a << i }; t",
        "[].each_cons(2).to_a.size",
        "(1..n).to_a.each_cons(2) { |x, y| break x if y == 3 }.to_s.size",
        "t = 0; n.times { |j| t += 1 if k < 100 && k + 1 >= 0 && k + 1 < n }; t",
        "t = 0; a = (1..n).to_a; a.each_slice(2) { |p| a << 9 if a.size < 6; t += 1 }; t",
        'BigDecimal(n > 3 ? "NaN" : "2").clamp(0, 1).to_f.nan? ? 1 : 0',
        "(n > 3 ? Float::NAN : 2.0).clamp(0.0..1.0).nan? ? 1 : 0",
    ],
)
def test_what_a_rewrite_must_leave_alone(agrees, body):
    agrees("(n integer, k bigint) RETURNS bigint", body, (0, 2**63 - 1), (3, 1), (4, 2**63 - 1))


def test_a_pair_is_not_spread_for_a_lambda(db):
    body = "(1..n).to_a.each_cons(2).map(&->(x, y) { x + y }).inspect"
    assert "wrong number of arguments" in db.error(definition("(n int) RETURNS text", body)).message


def test_squeezing_a_text_of_another_collation(db):
    db.create("(s text) RETURNS text", 's.squeeze("ab") + s.tr_s("ab", "x")')
    with db.the_other_way():
        assert db.value("""SELECT f('aabb' COLLATE "POSIX")""") == "abx"


@pytest.mark.parametrize("more", ['doc["b"]', "[1, nil]", '"x"'])
def test_concat_on_json(agrees, more):
    values = [[1], [], "s", None, {"k": 1}, True]
    calls = [({"a": a, "b": b},) for a in values for b in values]
    agrees("(doc jsonb) RETURNS text", f'doc["a"].concat({more}); doc.to_json', *calls)


@pytest.mark.parametrize(
    "body",
    [
        "xs.zip(ys).inspect",
        "(1..xs.size).zip(ys).inspect",
        "xs.zip(ys).sum { |a, b| a * (b || 1) }.to_s",
        "[xs.max(2), xs.min(3), xs.max_by(2) { _1 % 3 }, xs.min_by(2) { (_1 % 3).to_s }].inspect",
        "[xs.group_by(&:even?), xs.group_by { _1 > 3 ? nil : _1.to_s }].inspect",
    ],
)
def test_two_short_arrays(agrees, body):
    lists = [[], [4], [3, 6, 1, 3, 9, 4, 0], list(range(70))]
    calls = [(xs, ys) for xs in lists for ys in (None, [], [2, 5])]
    agrees("(xs int[], ys int[]) RETURNS text", body, *calls)


def test_a_date_pattern_that_is_no_literal(agrees):
    patterns = ["%Y-%m-%d %H:%M:%S", "%%Y %y%I%p|%F %T %R", "%A %a %B %b é%-d %s %"]
    calls = [(day, each) for day in ("2024-03-05", "1999-12-31") for each in patterns]
    agrees("(day date, form text) RETURNS text", "day.strftime(form)", *calls)


@pytest.mark.parametrize("body", ["(2 - k) >= (x - k)", "(x - k) < (2 - k)", "(2 - k) == x - k"])
def test_both_sides_of_a_comparison_rest_on_one_check(db, agrees, body):
    db.execute("SET LOCAL plruby.optimize = off")
    agrees("(k bigint, x float8) RETURNS boolean", body, (None, 1.5), (1, 1.5), (1, None))
