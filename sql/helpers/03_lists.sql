-- SQL has no ragged arrays, so an array inside an array is wrapped in a composite of one field.
-- plruby.int8_list1 holds a bigint[], plruby.int8_list2 a plruby.int8_list1[], and so on.

DO $$
DECLARE
  base pg_catalog.text;
  name pg_catalog.text;
  element pg_catalog.text;
BEGIN
  FOREACH base IN ARRAY
    ARRAY['bool', 'int4', 'int8', 'float8', 'numeric', 'text', 'jsonb', 'date', 'timestamptz']
  LOOP
    element := 'pg_catalog.' || base;
    FOR depth IN 1..3 LOOP
      name := 'plruby.' || base || '_list' || depth::pg_catalog.text;
      IF pg_catalog.to_regtype(name) IS NULL THEN
        EXECUTE 'CREATE TYPE ' || name || ' AS (v ' || element || '[])';
      END IF;
      element := name;
    END LOOP;
  END LOOP;
END
$$;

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
