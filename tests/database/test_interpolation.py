"""Whatever a value holds, it stays data in every place where it can be interpolated."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

FRAGMENTS = ["'", '"', "\\", "%", "%s", "%I", "$1", "$$", "$q$", "--", "/*", "*/", ";", "#{x}"]
FRAGMENTS += ["\n", "\r", " ", "é", "a", "A", "NULL", "{", "}", ",", ")", "E'", "\\'", " OR true"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join)
EXAMPLES = settings(max_examples=25, suppress_health_check=list(HealthCheck))

ECHOES = {
    "value": 'fetch_value("SELECT #{s}")',
    "bind": 'fetch_value("SELECT $1", s)',
    "quotes": "fetch_value(\"SELECT '<#{s}>'\")[1..-2]",
    "escape quotes": r"""fetch_value("SELECT E'\\t#{s}\\\\'")[1..-2]""",
    "dollar quotes": "fetch_value(\"SELECT $q$'#{s}'$q$\")[1..-2]",
    "typed literal": "fetch_value(\"SELECT text '#{s}'\")",
    "typed literal with a modifier": "fetch_value(\"SELECT varchar(99) '#{s}'\")",
    "quote_literal": 'fetch_value("SELECT #{quote_literal(s)}")',
    "comment": 'fetch_value("SELECT /* #{s} */ #{s} -- #{s}")',
    "local": 'sql = "SELECT #{s}"\nfetch_value(sql)',
    "local with two literals": (
        'if s.size > 3 then sql = "SELECT #{s}" else sql = "SELECT \'#{s}\'" end\nfetch_value(sql)'
    ),
    "list": 'fetch_value("SELECT v FROM (VALUES (#{s}), (#{s + "x"})) t(v) WHERE v IN (#{[s]})")',
    "value in dynamic SQL": 'fetch_value("SELECT #{s} FROM #{"one"}")',
    "quotes in dynamic SQL": 'fetch_value("SELECT \'#{s}\' FROM #{"one"}")',
    "argument in dynamic SQL": 'fetch_value("SELECT concat(#{s}) FROM #{"one"}")',
    "list in dynamic SQL": (
        'fetch_value("SELECT #{s} FROM #{"one"} WHERE #{s} || \'\' IN (#{[s, "y"]})")'
    ),
    "beside raw text": 'fetch_value("SELECT #{s} FROM one #{raw("-- note")}\nWHERE true")',
    "JSON": 'h = JSON.parse({v: s}.to_json)\nfetch_value("SELECT #{h["v"]} || \'\'::text")',
    "DDL": (
        'perform("COMMENT ON TABLE one IS #{"<" + '
        's}")\nobj_description(to_regclass("one"), "pg_class")[1..]'
    ),
    "DDL quotes": 'perform("SET LOCAL app.v = \'#{s}\'")\ncurrent_setting("app.v")',
    "name": 'fetch_one("SELECT 1 AS x#{s}").to_h.keys.first[1..]',
    "quoted name": 'fetch_one(%(SELECT 1 AS "x#{s}")).to_h.keys.first[1..]',
    "ident": (
        'n = "x" + s\nfetch_value("SELECT #{ident(n)} FROM (SELECT #{s} AS #{n}) t ORDER BY #{n}")'
    ),
}


@pytest.mark.parametrize("conforming", ["on", "off"])
@pytest.mark.parametrize("place", ECHOES)
def test_a_value_comes_back_as_it_went_in(db, place, conforming):
    db.execute(
        f"CREATE TABLE one AS SELECT 1 AS n; SET LOCAL standard_conforming_strings = {conforming}"
    )
    db.create("(s text) RETURNS text", ECHOES[place])

    @EXAMPLES
    @given(TEXTS)
    def comes_back(text):
        assert db.value("SELECT f(%s)", text) == text

    comes_back()
