-- SQL has no ragged arrays, so an array inside an array is wrapped in a composite of one field.
-- plruby.int8_list1 holds a bigint[], plruby.int8_list2 a plruby.int8_list1[], and so on.

CREATE TYPE plruby.bool_list1 AS (v pg_catalog.bool[]);
CREATE TYPE plruby.bool_list2 AS (v plruby.bool_list1[]);
CREATE TYPE plruby.bool_list3 AS (v plruby.bool_list2[]);
CREATE TYPE plruby.int4_list1 AS (v pg_catalog.int4[]);
CREATE TYPE plruby.int4_list2 AS (v plruby.int4_list1[]);
CREATE TYPE plruby.int4_list3 AS (v plruby.int4_list2[]);
CREATE TYPE plruby.int8_list1 AS (v pg_catalog.int8[]);
CREATE TYPE plruby.int8_list2 AS (v plruby.int8_list1[]);
CREATE TYPE plruby.int8_list3 AS (v plruby.int8_list2[]);
CREATE TYPE plruby.float8_list1 AS (v pg_catalog.float8[]);
CREATE TYPE plruby.float8_list2 AS (v plruby.float8_list1[]);
CREATE TYPE plruby.float8_list3 AS (v plruby.float8_list2[]);
CREATE TYPE plruby.numeric_list1 AS (v pg_catalog.numeric[]);
CREATE TYPE plruby.numeric_list2 AS (v plruby.numeric_list1[]);
CREATE TYPE plruby.numeric_list3 AS (v plruby.numeric_list2[]);
CREATE TYPE plruby.text_list1 AS (v pg_catalog.text[]);
CREATE TYPE plruby.text_list2 AS (v plruby.text_list1[]);
CREATE TYPE plruby.text_list3 AS (v plruby.text_list2[]);
CREATE TYPE plruby.jsonb_list1 AS (v pg_catalog.jsonb[]);
CREATE TYPE plruby.jsonb_list2 AS (v plruby.jsonb_list1[]);
CREATE TYPE plruby.jsonb_list3 AS (v plruby.jsonb_list2[]);
CREATE TYPE plruby.date_list1 AS (v pg_catalog.date[]);
CREATE TYPE plruby.date_list2 AS (v plruby.date_list1[]);
CREATE TYPE plruby.date_list3 AS (v plruby.date_list2[]);
CREATE TYPE plruby.timestamptz_list1 AS (v pg_catalog.timestamptz[]);
CREATE TYPE plruby.timestamptz_list2 AS (v plruby.timestamptz_list1[]);
CREATE TYPE plruby.timestamptz_list3 AS (v plruby.timestamptz_list2[]);

-- An array from SQL as compiled code keeps it: one dimension, counted from 1.
CREATE OR REPLACE FUNCTION plruby.list(items anyarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.array_ndims(items) > 1 THEN
      plruby.fail(items, 'NotImplementedError', 'an array of several dimensions cannot be read; pass it as jsonb')
    WHEN pg_catalog.array_lower(items, 1) <> 1 THEN items[:]
    ELSE items
  END
$$;
