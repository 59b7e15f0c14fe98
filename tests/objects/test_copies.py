"""What is put into JSON or a row stays the same object, however deep inside it is."""

import pytest

from tests.support.database import definition

POINT = """
class Point
  attr_accessor :x, :seen
  def initialize = (@x, @seen = 1, [])
  def as_json(*) = { "x" => x, "seen" => seen }
  def to_json(*args) = as_json.to_json(*args)
end
"""


@pytest.mark.parametrize(
    "store",
    [
        'doc["a"].concat(a)',
        'doc["a"] << a',
        'doc["a"] << [a[0]]',
        'doc["a"].push(a)',
        'doc["a"].unshift(a)',
        'doc["a"].insert(0, a)',
        'doc["a"] += a',
        'doc["k"] = a',
        'doc["k"] = { "x" => a[0] }',
        'doc.merge!("k" => a)',
        'doc = { "k" => a } if doc["a"].empty?',
        'doc = { "old" => doc["a"] }; doc["k"] = [a[0]]',
        'doc = [doc["a"]]; doc << a',
        '2.times { |i| a[0] << i; doc["k#{i}"] = [a[0]] }',
    ],
)
def test_an_array_that_changes_afterwards(agrees, store):
    agrees("(doc jsonb) RETURNS jsonb", f"a = [[1]]; {store}; a[0] << 2; doc", ({"a": []},))


@pytest.mark.parametrize(
    "body",
    [
        'tags = []; doc["meta"] = { "tags" => tags }; tags << "x"',
        'counts = {}; doc["a"] << { "counts" => counts }; counts["k"] = 1',
        's = +"x"; doc["a"].concat([s]); s << "y"',
        's = +"x"; doc["k"] = { "s" => s }; s << "y"',
        'a = [[1]]; b = a.map { [_1.size] }; doc["a"].concat(b); b[0] << 2',
        'a = [[1]]; doc["a"].concat(a); doc["a"][0] << 2; doc["z"] = a[0].size',
        'a = [[1]]; b = a[0]; b << 5; doc["a"].concat(a); doc["k"] = [b, a]',
        'a = [[1]]; def grow(a) = a[0] << 2; doc["k"] = [a]; grow(a)',
        'a = [[1]]; a[0] << 1; doc["k"] = { "x" => a[0] }; doc["k"]["x"] << 2; doc["n"] = a',
        'a = [[1]]; z = doc["a"].push(0).zip(a); a[0] << 2; doc["z"] = z',
        'a = [[1]]; doc.each_with_object(a) { |(k, _), all| all[0] << k.size }; doc["z"] = a',
        'a = [[1]]; doc.merge!("k" => a) { |_, x, y| y }; a[0] << 2',
        POINT + 'p = Point.new; q = doc.fetch("p", p); p.x = 5; doc["x"] = q.x',
        POINT + 'p = Point.new; doc["p"] = p; p.x = 5',
        POINT + 'p = Point.new; doc["p"] = [p]; p.seen << 5',
        POINT + 'p = Point.new; p.x = 5; doc["p"] = p',
    ],
)
def test_a_part_that_changes_afterwards(agrees, body):
    agrees("(doc jsonb) RETURNS text", f"{body}\ndoc.to_json.chars.sort.join", ({"a": []},))


@pytest.mark.parametrize("value", ['{ "tags" => tags }', "[[tags]]", "tags"])
def test_a_row_is_never_left_behind(db, value):
    db.execute("CREATE TYPE parcel AS (doc jsonb)")
    body = f"tags = [1]; other = [tags]; box.doc = {value}; other[0] << 2; box"
    assert "change" in db.error(definition("(box parcel) RETURNS parcel", body)).message


def test_a_row_takes_what_has_changed_before(db):
    db.execute("CREATE TYPE parcel AS (doc jsonb)")
    body = 'a = [[1]]; a[0] << 2; box.doc = { "a" => a[0] }; box.doc["n"] = 1; box.doc'
    db.create("(box parcel) RETURNS jsonb", body)
    assert db.value("SELECT f(ROW('{}'))") == {"a": [1, 2], "n": 1}


def test_a_merged_document_is_never_left_behind(db):
    body = 'a = [[1]]; doc = doc.merge("k" => a); a[0] << 2; doc'
    assert "another name" in db.error(definition("(doc jsonb) RETURNS jsonb", body)).message
