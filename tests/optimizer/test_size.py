"""Code that a reviewer need not read."""

import pytest


def explained(db, signature, body):
    db.create(signature, body)
    return db.value("SELECT plruby.explain('f')")


def test_a_hash_of_a_few_keys_has_no_index(db, agrees):
    body = "h = {}\nh[a] = 1 if a\nh[b] = 2\nh[a] = 3 if b == 'x'\nh.inspect"
    signature = "(a text, b text) RETURNS text"
    agrees(signature, body, ("a", "b"), ("a", "x"), (None, "x"), ("x", "x"))
    assert "hash_index" not in explained(db, signature, body)


def test_a_default_block_stores_without_a_second_search(db, agrees):
    body = "h = Hash.new { |hash, k| hash[k] = k * 2 }\nn.times { h[_1 % 40] }\nh.values.sum"
    agrees("(n int) RETURNS int", body, 0, 5, 100)
    assert explained(db, "(n int) RETURNS int", body).count("<= 0") == 1


@pytest.mark.parametrize("body", ["[].each { n += 1 }\nn", "a = []\na.each { n += _1 }\nn"])
def test_no_loop_walks_nothing(db, body):
    assert "LOOP" not in explained(db, "(n int) RETURNS int", body)


def test_a_temporary_says_what_it_holds(db):
    code = explained(db, "(price int) RETURNS text", 'format("%d.%02d", price / 100, price % 100)')
    assert "price_number" in code
    assert "tmp" not in code
