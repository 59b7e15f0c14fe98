-- Shared Arrays keep their items side by side in one SQL array, and shared Hashes their keys.

-- The items after a position. A slice would copy all of an array that was just written.
CREATE OR REPLACE FUNCTION plruby.heap_items(items anyarray, after integer, count integer)
RETURNS anyarray LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  taken ALIAS FOR $0;
BEGIN
  taken := '{}';
  FOR n IN 1..count LOOP
    taken[n] := items[after + n];
  END LOOP;
  RETURN taken;
END
$$;

-- As hash_find_text. Most keys are in their first cell, and so need no call of plpgsql.
CREATE OR REPLACE FUNCTION plruby.heap_find(keys text[], index integer[], key text)
RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN keys[index[(pg_catalog.hashtext(key COLLATE "C") & (pg_catalog.cardinality(index) - 1)) + 1]] = key COLLATE "C"
      THEN index[(pg_catalog.hashtext(key COLLATE "C") & (pg_catalog.cardinality(index) - 1)) + 1]
    ELSE plruby.hash_find_text(keys, index, key)
  END
$$;
