-- The index of a Hash or Set: a table of positions in its array of keys, with 0 for a free cell.
-- Its size is a power of two, and a key is in the first cell at or after its hash that was free.
-- An empty index stands for none, and the keys are then searched one by one.
--
-- A search gives the key's position. For a missing key it gives minus the free cell that the key
-- would take, or 0 if there is no index. Integer keys are integer[] or bigint[].

-- A few keys need no index. More get one that is at most a third full.
CREATE OR REPLACE FUNCTION plruby.hash_index_size(count integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN count < 32 THEN 0
    ELSE 1 << pg_catalog.ceil(pg_catalog.ln(count * 3.0::double precision) / pg_catalog.ln(2.0::double precision))::integer
  END
$$;

CREATE OR REPLACE FUNCTION plruby.hash_probe_text(keys text[], index integer[], key text)
RETURNS integer LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
DECLARE
  cell integer := (COALESCE(pg_catalog.hashtext(key COLLATE "C"), 0) & (pg_catalog.cardinality(index) - 1)) + 1;
BEGIN
  WHILE index[cell] > 0 AND keys[index[cell]] IS DISTINCT FROM key COLLATE "C" LOOP
    cell := cell % pg_catalog.cardinality(index) + 1;
  END LOOP;
  RETURN COALESCE(NULLIF(index[cell], 0), -cell);
END
$$;

CREATE OR REPLACE FUNCTION plruby.hash_find_text(keys text[], index integer[], key text)
RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.cardinality(index) > 0 THEN plruby.hash_probe_text(keys, index, key)
    ELSE COALESCE(pg_catalog.array_position(keys, key COLLATE "C"), 0)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.hash_index_text(keys text[]) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  size integer := plruby.hash_index_size(pg_catalog.cardinality(keys));
  index integer[] := pg_catalog.array_fill(0, ARRAY[size]);
  cell integer;
BEGIN
  FOR n IN 1..LEAST(size, pg_catalog.cardinality(keys)) LOOP
    cell := (COALESCE(pg_catalog.hashtext(keys[n] COLLATE "C"), 0) & (size - 1)) + 1;
    WHILE index[cell] > 0 LOOP
      cell := cell % size + 1;
    END LOOP;
    index[cell] := n;
  END LOOP;
  RETURN index;
END
$$;

CREATE OR REPLACE FUNCTION plruby.hash_probe_int(keys anyarray, index integer[], key bigint)
RETURNS integer LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
DECLARE
  cell integer := (COALESCE(pg_catalog.hashint8(key), 0) & (pg_catalog.cardinality(index) - 1)) + 1;
BEGIN
  WHILE index[cell] > 0 AND keys[index[cell]] IS DISTINCT FROM key LOOP
    cell := cell % pg_catalog.cardinality(index) + 1;
  END LOOP;
  RETURN COALESCE(NULLIF(index[cell], 0), -cell);
END
$$;

CREATE OR REPLACE FUNCTION plruby.hash_find_int(keys anyarray, index integer[], key bigint)
RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.cardinality(index) > 0 THEN plruby.hash_probe_int(keys, index, key)
    ELSE COALESCE(pg_catalog.array_position(keys, key), 0)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.hash_index_int(keys anyarray) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  size integer := plruby.hash_index_size(pg_catalog.cardinality(keys));
  index integer[] := pg_catalog.array_fill(0, ARRAY[size]);
  cell integer;
BEGIN
  FOR n IN 1..LEAST(size, pg_catalog.cardinality(keys)) LOOP
    cell := (COALESCE(pg_catalog.hashint8(keys[n]), 0) & (size - 1)) + 1;
    WHILE index[cell] > 0 LOOP
      cell := cell % size + 1;
    END LOOP;
    index[cell] := n;
  END LOOP;
  RETURN index;
END
$$;
