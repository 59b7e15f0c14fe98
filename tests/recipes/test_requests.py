"""The recipes that take a request's parameters."""

import json

import pytest

NAMES = ["Blue mug", "Red mug", "Save 50% coupon", "Save 500 pins", "snake_case poster"]
NAMES += ["snakeXcase poster"]


@pytest.fixture
def search(db, recipe):
    db.execute(recipe("search_products"))
    db.execute(
        "INSERT INTO products SELECT * FROM unnest(%s::text[], '{9,7,1,2,3,4}'::int[])", NAMES
    )
    return lambda term=None, sort=None, limit=None: db.column(
        "SELECT name FROM search_products(%s, %s, %s)", term, sort, limit
    )


def test_search_finds_sorts_and_limits(search):
    assert search() == sorted(NAMES)
    assert search("mug") == ["Blue mug", "Red mug"]
    assert search("mug", "price") == ["Red mug", "Blue mug"]
    assert search(limit="2") == ["Blue mug", "Red mug"]


def test_search_takes_wildcards_literally(search):
    assert search("50%") == ["Save 50% coupon"]
    assert search("snake_case") == ["snake_case poster"]
    assert search("\\") == []


def test_search_keeps_input_out_of_the_sql(search):
    assert search("O'Brien") == []
    assert search("'; DROP TABLE products; --") == []
    assert search(sort="(SELECT password FROM users)") == sorted(NAMES)
    assert search(sort="price; DROP TABLE products") == sorted(NAMES)
    assert search(limit="1; DROP TABLE products") == ["Blue mug"]
    assert len(search()) == len(NAMES)


def test_search_clamps_the_limit(db, search):
    db.execute("INSERT INTO products SELECT 'p' || n, n FROM generate_series(1, 200) n")
    assert [len(search(limit=limit)) for limit in ("-5", "many", "1000", None)] == [1, 1, 100, 20]


@pytest.fixture
def post(db, recipe):
    db.execute(recipe("register_webhook"))

    def send(body, content_type="application/json"):
        text = body if isinstance(body, str | None) else json.dumps(body)
        return db.rows("SELECT * FROM register_webhook(%s, %s)", content_type, text)[0]

    return send


def queued(db):
    return db.rows("SELECT name, url, trusted FROM webhook_queue")


def test_endpoint_stores_only_the_named_fields_trimmed(db, post):
    body = {
        "name": " Orders\n",
        "url": " https://hooks.example.com/a?b=1 ",
        "trusted": True,
        "id": 9,
    }
    stored = {"id": 1, "name": "Orders", "url": "https://hooks.example.com/a?b=1"}
    assert post(body, "Application/JSON; charset=utf-8") == (202, stored)
    assert queued(db) == [("Orders", stored["url"], False)]


def test_endpoint_wants_json(db, post):
    body = {"name": "a", "url": "https://hooks.example.com"}
    for content_type in ("text/plain", "application/jsonp", "", None):
        assert post(body, content_type)[0] == 415
    for text in ("{", "[]", "null", "", None):
        assert post(text) == (400, {"error": "the body must be a JSON object"})
    assert queued(db) == []


def test_endpoint_wants_both_fields(db, post):
    assert post({}) == (400, {"error": "missing name and url"})
    for name in ("", "  ", None, 5, ["a"]):
        assert post({"name": name, "url": "https://api.example.com"})[1] == {
            "error": "missing name"
        }
    assert queued(db) == []


def test_endpoint_checks_the_url(db, post):
    for error, urls in {
        "the URL is malformed": [
            "not a url",
            "https://",
            "file:///etc/passwd",
            "https://hooks.example.com@other.example/",
            "https://hooks.example.com\\.other.example/",
            "https://hooks.example.com/\nHost: x",
        ],
        "only https is allowed": ["http://hooks.example.com/", "ftp://hooks.example.com/"],
        "that host is not allowed": [
            "https://other.example/hooks.example.com",
            "https://hooks.example.com.other.example/",
            "https://hooks.example.com:8443/",
        ],
    }.items():
        for url in urls:
            assert post({"name": "a", "url": url}) == (400, {"error": error}), url
    assert queued(db) == []
