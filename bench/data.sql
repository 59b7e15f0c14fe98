-- What the workloads read.

CREATE TABLE orders AS
SELECT i AS id,
  i % 200 AS customer,
  (ARRAY['new', 'paid', 'paid', 'shipped', 'refunded'])[i % 5 + 1] AS status,
  i % 7 + 1 AS quantity,
  (i::bigint * 7919 % 1000)::integer AS cents
FROM generate_series(1, 300000) AS i;

CREATE TABLE lists AS
SELECT size, ARRAY(SELECT i::bigint * 7919 % 1000 FROM generate_series(1, size) AS i) AS numbers
FROM unnest(ARRAY[8, 200000]) AS size;
ALTER TABLE lists ALTER numbers SET STORAGE EXTERNAL;

CREATE TABLE carts AS
SELECT jsonb_build_object(
  'id', i,
  'customer', jsonb_build_object('name', 'Customer ' || i, 'email', 'User' || i || '@Example.com'),
  'items', (
    SELECT jsonb_agg(jsonb_build_object('sku', 'S' || n, 'quantity', n % 3, 'cents', n * i % 900))
    FROM generate_series(1, 6) AS n
  )
) AS cart
FROM generate_series(1, 5000) AS i;

CREATE TABLE comments AS
SELECT format(E'  Order <b>%s</b>   was   late.\n\nCall 555-%s or see <i>the  FAQ</i> & **reply**  ',
  i, 1000 + i % 9000) AS body
FROM generate_series(1, 5000) AS i;

CREATE UNLOGGED TABLE line_items (
  id integer, email text, quantity integer, cents integer, total bigint, size text
);

VACUUM ANALYZE;
