import pytest

SHOP = """
CREATE TYPE state AS ENUM ('cart', 'paid', 'shipped');
CREATE TABLE users(
  id bigint PRIMARY KEY, name varchar(40), age int, token uuid, born date,
  tags varchar[], prefs jsonb);
CREATE TABLE orders(id serial, user_id bigint, total numeric(10,2), state state, weight float8);
CREATE TABLE log(n serial, note text);
INSERT INTO users VALUES
  (1, 'Ann', 30, '00000000-0000-4000-8000-00000000000a', '1990-05-17', '{a,b}',
   '{"theme": "dark"}'),
  (2, 'Bo', NULL, NULL, NULL, '{}', 'null'),
  (3, 'O''Hara', 41, NULL, '1980-01-01', NULL, '{"n": 2}');
INSERT INTO orders(user_id, total, state, weight) VALUES
  (1, 10.50, 'paid', 1), (1, 4.25, 'cart', 0.5), (3, 99, 'shipped', NULL);
"""


@pytest.fixture
def shop(db):
    db.execute(SHOP)
    return db
