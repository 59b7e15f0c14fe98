-- Parts of long values, for loops. The server copies or scans all of a value to give a part of it.

CREATE OR REPLACE FUNCTION plruby.ary_long_part(items anyarray, start bigint, count bigint)
RETURNS anyarray LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  part ALIAS FOR $0;
BEGIN
  IF start NOT BETWEEN 0 AND 268435456 OR count NOT BETWEEN 0 AND pg_catalog.cardinality(items) / 16 THEN
    RETURN plruby.ary_slice(items, start, count);
  END IF;
  part := '{}';
  FOR n IN start + 1 .. LEAST(start + count, pg_catalog.cardinality(items)) LOOP
    part := pg_catalog.array_append(part, items[n]);
  END LOOP;
  RETURN part;
END
$$;

-- As ary_slice, in a time that depends on the part alone.
CREATE OR REPLACE FUNCTION plruby.ary_part(items anyarray, start bigint, count bigint)
RETURNS anyarray LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.cardinality(items) > 100 THEN plruby.ary_long_part(items, start, count)
    ELSE plruby.ary_slice(items, start, count) END
$$;

-- Those with "chars_" do as those without it, on a text that is taken apart. That is the array that
-- str_chars gives, or else the code points in (chars[at]).v, which plpgsql would copy if passed alone.
-- Code points come with the whole text, from which a long part is cut more quickly.

CREATE OR REPLACE FUNCTION plruby.str_chars_size(chars text[], at integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.cardinality(chars) $$;

CREATE OR REPLACE FUNCTION plruby.str_chars_size(chars plruby.int8_list1[], at integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.cardinality((chars[at]).v) $$;

CREATE OR REPLACE FUNCTION plruby.str_chars_slice(chars text[], at integer, whole text, i bigint, n bigint)
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN n >= 0 AND i BETWEEN -pg_catalog.cardinality(chars) AND pg_catalog.cardinality(chars)
    THEN plruby.str_join(plruby.ary_part(chars, CASE WHEN i < 0 THEN i + pg_catalog.cardinality(chars) ELSE i END, n), '')
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_chars_slice(chars plruby.int8_list1[], at integer, whole text, i bigint, n bigint)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  size CONSTANT integer := pg_catalog.cardinality((chars[at]).v);
  part pg_catalog.text[] := '{}';
  code integer;
BEGIN
  IF n < 0 OR i NOT BETWEEN -size AND size THEN
    RETURN NULL;
  ELSIF n > size / 64 + 8 THEN
    RETURN plruby.str_slice(whole, i, n);
  END IF;
  FOREACH code IN ARRAY plruby.ary_slice((chars[at]).v, CASE WHEN i < 0 THEN i + size ELSE i END, n) LOOP
    part := pg_catalog.array_append(part, pg_catalog.chr(code));
  END LOOP;
  RETURN pg_catalog.array_to_string(part, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_chars_range(chars anyarray, at integer, whole text, low bigint, high bigint,
  exclusive boolean)
RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  size CONSTANT integer := plruby.str_chars_size(chars, at);
  first CONSTANT integer := plruby.str_offset(COALESCE(low, 0)) + CASE WHEN low < 0 THEN size ELSE 0 END;
  stop CONSTANT integer := CASE WHEN high IS NULL THEN size
    ELSE plruby.str_offset(high) + CASE WHEN high < 0 THEN size ELSE 0 END + (NOT exclusive)::integer END;
BEGIN
  RETURN CASE WHEN first >= 0 THEN plruby.str_chars_slice(chars, at, whole, first, GREATEST(stop::bigint - first, 0)) END;
END
$$;

-- It searches ever longer windows, so that the time depends on how far the part is.
CREATE OR REPLACE FUNCTION plruby.str_chars_index(chars anyarray, at integer, whole text, part text, start bigint)
RETURNS integer LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  first CONSTANT integer := plruby.str_offset(start) + CASE WHEN start < 0 THEN plruby.str_chars_size(chars, at) ELSE 0 END;
  width bigint := pg_catalog.octet_length(part) + 8;
  place integer;
BEGIN
  WHILE first BETWEEN 0 AND plruby.str_chars_size(chars, at) LOOP
    place := pg_catalog.strpos(plruby.str_chars_slice(chars, at, whole, first, width) COLLATE "C", part);
    EXIT WHEN place > 0 OR first + width >= plruby.str_chars_size(chars, at);
    width := width * 4;
  END LOOP;
  RETURN first + NULLIF(place, 0) - 1;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_chars_rindex_from(chars anyarray, at integer, whole text, part text, start bigint)
RETURNS integer LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  last CONSTANT integer := LEAST(plruby.str_chars_size(chars, at),
    plruby.str_offset(start) + CASE WHEN start < 0 THEN plruby.str_chars_size(chars, at) ELSE 0 END);
  width bigint := 8;
  first integer;
  place integer;
BEGIN
  WHILE last >= 0 LOOP
    first := GREATEST(last - width, 0);
    place := plruby.str_rindex(
      plruby.str_chars_slice(chars, at, whole, first, last - first + pg_catalog.length(part)::bigint), part);
    EXIT WHEN place IS NOT NULL OR first = 0;
    width := width * 4;
  END LOOP;
  RETURN first + place;
END
$$;

-- A JSON object as several, by the hashes of its keys. Their number is a power of two.

CREATE OR REPLACE FUNCTION plruby.json_bucket(buckets integer, key text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (COALESCE(pg_catalog.hashtext(key COLLATE "C"), 0) & (buckets - 1)) + 1
$$;

CREATE OR REPLACE FUNCTION plruby.json_of_buckets(buckets jsonb[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF pg_catalog.cardinality(buckets) = 1 THEN
    RETURN buckets[1];
  END IF;
  RETURN COALESCE((SELECT pg_catalog.jsonb_object_agg(e.key, e.value)
    FROM pg_catalog.unnest(buckets) AS b(bucket), pg_catalog.jsonb_each(b.bucket) AS e), '{}');
END
$$;

-- Spread again, over about as many buckets as there are keys.
CREATE OR REPLACE FUNCTION plruby.json_buckets(buckets jsonb[]) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  whole CONSTANT pg_catalog.jsonb := plruby.json_of_buckets(buckets);
  size CONSTANT integer := GREATEST(plruby.hash_index_size(plruby.json_size(whole, 'size')) / 4, 1);
  spread pg_catalog.jsonb[] := pg_catalog.array_fill('{}'::pg_catalog.jsonb, ARRAY[size]);
  place integer;
  bucket pg_catalog.jsonb;
BEGIN
  FOR place, bucket IN
    SELECT plruby.json_bucket(size, e.key), pg_catalog.jsonb_object_agg(e.key, e.value)
    FROM pg_catalog.jsonb_each(whole) AS e GROUP BY 1
  LOOP
    spread[place] := bucket;
  END LOOP;
  RETURN spread;
END
$$;

-- Of an array of lists, the number of items before each list. NULL if all are short.
CREATE OR REPLACE FUNCTION plruby.ary_inner_starts(lists anyarray) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  starts integer[];
  total integer := 0;
  longest integer := 0;
BEGIN
  FOR n IN 1..pg_catalog.cardinality(lists) LOOP
    starts[n] := total;
    total := total + COALESCE(pg_catalog.cardinality((lists[n]).v), 0);
    longest := GREATEST(longest, total - starts[n]);
  END LOOP;
  RETURN CASE WHEN longest > 64 THEN starts END;
END
$$;

-- As hash_probe_text, in the index (indexes[at]).v, and with the keys that follow keys[start].
CREATE OR REPLACE FUNCTION plruby.hash_probe_inner(keys text[], start integer, indexes plruby.int4_list1[],
  at integer, key text)
RETURNS integer LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
DECLARE
  size CONSTANT integer := pg_catalog.cardinality((indexes[at]).v);
  cell integer := (COALESCE(pg_catalog.hashtext(key COLLATE "C"), 0) & (size - 1)) + 1;
BEGIN
  WHILE (indexes[at]).v[cell] > 0 AND keys[start + (indexes[at]).v[cell]] IS DISTINCT FROM key COLLATE "C" LOOP
    cell := cell % size + 1;
  END LOOP;
  RETURN COALESCE(NULLIF((indexes[at]).v[cell], 0), -cell);
END
$$;
