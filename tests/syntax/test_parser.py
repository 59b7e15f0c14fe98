"""What Ruby cannot judge: refusals and their places, annotations, positions and limits."""

import pytest

from plx_py import limits
from plx_py.diagnostics import Diagnostic
from plx_py.syntax import ast
from plx_py.syntax.parser import parse


def refusal(source):
    with pytest.raises(Diagnostic) as caught:
        parse(source)
    return caught.value


def first(source):
    return parse(source).body.statements[0]


# The caret belongs where the § stands.
@pytest.mark.parametrize(
    ("marked", "sqlstate", "words"),
    [
        ("if a\n  b.each §do |x|\n    x\nend\n", "42601", 'missing "end" for "do"'),
        ("§if a\n  b.each do |x|\n    x\n  end\n", "42601", 'missing "end" for "if"'),
        ("if a\n  1\nend\n§end", "42601", "Nothing is open"),
        ("f§(1, 2", "42601", 'missing ")"'),
        ("x = [1, 2\n§y", "42601", 'needs its "]"'),
        ('x = §"abc', "42601", "unterminated string"),
        ("x = §<<SQL\n  a\n  SQL\n", "42601", "<<~SQL"),
        ("x = 1 §+\n", "42601", "end of input"),
        ("1 + f §2", "42601", "parentheses"),
        ("a || return §1", "42601", '"and" / "or"'),
        ("x = §return", "42601", "void value"),
        ("return a§: 1", "42601", "braces"),
        ("x §:= 1", "42601", 'assigns with "="'),
        ("a == b §== c", "42601", "chained"),
        ("x =§\xa01", "42601", "U+00A0"),
        ("x = §“a”", "42601", "looks like"),
        ("§09", "42601", "octal"),
        ("/a/§g", "42601", "gsub"),
        ("def f; §X = 1; end", "42601", "constant"),
        ("f { |a, §a| }", "42601", "duplicated"),
        ("f { _1; g { §_1 } }", "42601", "nested"),
        ("f 1 §#:: int", "42601", "annotates nothing"),
        ("x = 1\n§#:: int", "42601", "annotates nothing"),
        ("x = [\n1, §#:: int\n2]", "42601", "annotates nothing"),
        ("a, b = 1, 2 §#:: int", "42601", "annotates nothing"),
        ("x = 1 §#::", "42601", "type must follow"),
        ("§BEGIN { 1 }", "0A000", '"BEGIN"'),
        ("x = §`ls`", "0A000", "backticks"),
        ("loop { §redo }", "0A000", '"redo"'),
        ("1 if §a..b", "0A000", "flip-flop"),
        ("1 if §/a/", "0A000", "match?"),
        ('"a§\\0"', "0A000", "NUL"),
        ('"a§\\xff"', "0A000", "UTF-8"),
    ],
)
def test_refusal(marked, sqlstate, words):
    error = refusal(marked.replace("§", ""))
    assert (error.sqlstate, error.position) == (sqlstate, marked.index("§"))
    assert words in f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    ("source", "subject", "text"),
    [
        ("x = 0 #:: numeric(10, 2)  \r\nx", ast.Assign, "numeric(10, 2)"),
        ("x ||= 0 #:: int const # why", ast.OpAssign, "int const"),
        ("x #:: orders%ROWTYPE", ast.Local, "orders%ROWTYPE"),
        ("NEW #:: orders", ast.Const, "orders"),
        ("x = <<~A #:: text\n  a #:: b\nA\n", ast.Assign, "text"),
        ("x = [ #:: int[]\n1]", ast.Assign, "int[]"),
        ("x = if a\n  y = 1 #:: int\nend #:: bigint", ast.Assign, "bigint"),
        ("x = a #:: text\n  .b", ast.Assign, "text"),
    ],
)
def test_annotation(source, subject, text):
    node = first(source)
    assert (type(node.subject), node.text) == (subject, text)
    assert source.startswith(text, node.at)


def test_a_bare_annotated_name_becomes_a_local():
    program = parse("x #:: int\nx -1")
    assert program.locals == ("x",)
    assert program.body.statements[1].name == "-"


def test_given_locals_are_not_the_programs_own():
    program = parse("n = n -1; m = 2; f { |i| n = i; k = 1 }", ["n"])
    assert program.locals == ("m",)
    assert program.body.statements[2].block.locals == ("i", "k")


@pytest.mark.parametrize(
    "source", ['"a\\n\\u00e9 Z"', "<<~A\r\n    a\r\n      Z\r\n  A\r\n", "'a\\'' \"Z\"", "%q(a(Z))"]
)
def test_anchors_lead_from_decoded_text_to_the_source(source):
    (text,) = first(source).parts
    index = text.value.index("Z")
    anchor, position = max(pair for pair in ((0, text.start), *text.anchors) if pair[0] <= index)
    assert position + index - anchor == source.index("Z")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[", "]"),
        ("", " + 1"),
        ("", ".a"),
        ("!", ""),
        ("x = ", ""),
        ('"#{', '}"'),
        ("if a\n", "\nend"),
        ("a.each do |x|\n", "\nend"),
        ("a ? 1 : ", ""),
        ("", " if a"),
        ("(", " + 1)"),
    ],
)
def test_nesting_is_bounded(before, after):
    def nested(levels):
        return f"{before * levels}1{after * levels}"

    assert parse(nested(limits.NESTING - 2)).body.statements
    assert refusal(nested(limits.NESTING + 2)).sqlstate == "54001"
    assert refusal(nested(20_000)).sqlstate == "54001"


def test_chains_inside_chains_add_up():
    assert refusal("(" * 5 + "1" + (" + 1" * 100 + ")") * 5).sqlstate == "54001"


def test_flat_code_may_be_long():
    assert len(first("case a\n" + "when 1 then [1, 2]\n" * 3000 + "end").whens) == 3000


def test_source_size_counts_bytes():
    assert refusal("#" + "é" * (limits.SOURCE_BYTES // 2)).sqlstate == "54000"


@pytest.mark.parametrize("source", ["1;" * 9000, "#\n" * 9000, '"' + "\\n" * 9000 + '"'], ids=len)
def test_a_long_parse_can_be_cancelled(source):
    def poll():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        parse(source, poll=poll)
