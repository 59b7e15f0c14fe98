-- Arrays. An index is Ruby's, from 0 and perhaps negative; a position is SQL's, from 1.
-- No array has 2^28 elements, so a larger index is cut down to one that fits an integer.

-- The position of an index, or one outside the array.
CREATE OR REPLACE FUNCTION plruby.ary_position(size integer, index bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (CASE WHEN index >= 0 THEN LEAST(index, 268435456) ELSE GREATEST(index + size, -1) END)::integer + 1
$$;

CREATE OR REPLACE FUNCTION plruby.ary_bad_index(size integer, index bigint) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = 'RB002', MESSAGE = 'index ' || index::pg_catalog.text || CASE
    WHEN index < 0 THEN ' too small for array; minimum: -' || size::pg_catalog.text
    ELSE ' too big'
  END;
END
$$;

-- The position that `array[index] = item` sets.
CREATE OR REPLACE FUNCTION plruby.ary_store_position(size integer, index bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN index >= 0 AND index < 268435456 THEN index::integer + 1
    WHEN index < 0 AND index >= -size THEN index::integer + size + 1
    ELSE plruby.ary_bad_index(size, index)
  END
$$;

-- `count` items from an index that is not negative.
CREATE OR REPLACE FUNCTION plruby.ary_slice(items anyarray, start bigint, count bigint)
RETURNS anyarray LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT items[LEAST(start, 268435456)::integer + 1
             : (LEAST(start, 268435456) + GREATEST(LEAST(count, 268435456), 0))::integer]
$$;

-- A loop, since a query would flatten the array and then walk it for each subscript.
CREATE OR REPLACE FUNCTION plruby.ary_pick(items anyarray, positions integer[]) RETURNS anyarray
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  picked ALIAS FOR $0;
BEGIN
  picked := '{}';
  FOR n IN 1..pg_catalog.cardinality(positions) LOOP
    picked[n] := items[positions[n]];
  END LOOP;
  RETURN picked;
END
$$;

CREATE OR REPLACE FUNCTION plruby.ary_reverse(items anyarray) RETURNS anyarray
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  reversed ALIAS FOR $0;
BEGIN
  reversed := '{}';
  FOR n IN REVERSE pg_catalog.cardinality(items)..1 LOOP
    reversed := pg_catalog.array_append(reversed, items[n]);
  END LOOP;
  RETURN reversed;
END
$$;

CREATE OR REPLACE FUNCTION plruby.ary_rand(size integer) RETURNS integer[]
LANGUAGE plpgsql VOLATILE STRICT PARALLEL RESTRICTED AS $$
BEGIN
  RETURN ARRAY(SELECT g.n FROM pg_catalog.generate_series(1, size) AS g(n) ORDER BY pg_catalog.random());
END
$$;

-- The position of the first least item, or with `greatest_wins` of the first greatest.
-- Text compares in the collation of the call. As in Ruby, nil compares only with nil.
CREATE OR REPLACE FUNCTION plruby.ary_extreme(items anyarray, greatest_wins boolean) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  best integer := 1;
BEGIN
  IF pg_catalog.array_position(items, NULL) IS NOT NULL
     AND pg_catalog.cardinality(pg_catalog.array_remove(items, NULL)) > 0 THEN
    RAISE EXCEPTION USING ERRCODE = '22023', MESSAGE = 'comparison with nil failed';
  END IF;
  FOR n IN 2..pg_catalog.cardinality(items) LOOP
    IF (CASE WHEN greatest_wins THEN items[n] > items[best] ELSE items[n] < items[best] END) THEN
      best := n;
    END IF;
  END LOOP;
  RETURN best;
END
$$;

-- The next three tell keys apart in the collation of the call, and keep them in first-seen order.
-- WITH ORDINALITY would write a long array to disk, so they count its positions themselves.

-- Where each key is first found.
CREATE OR REPLACE FUNCTION plruby.ary_firsts(keys anyarray) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  firsts integer[] := '{}';
BEGIN
  IF pg_catalog.cardinality(keys) <= 32 THEN
    FOR n IN 1..pg_catalog.cardinality(keys) LOOP
      IF pg_catalog.array_position(keys, keys[n]) = n THEN
        firsts := pg_catalog.array_append(firsts, n);
      END IF;
    END LOOP;
    RETURN firsts;
  END IF;
  RETURN ARRAY(
    SELECT pg_catalog.min(t.n)
    FROM (SELECT pg_catalog.unnest(keys), pg_catalog.generate_series(1, pg_catalog.cardinality(keys))) AS t(k, n)
    GROUP BY t.k ORDER BY 1);
END
$$;

-- How often each key is found.
CREATE OR REPLACE FUNCTION plruby.ary_counts(keys anyarray) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  counts bigint[] := '{}';
BEGIN
  IF pg_catalog.cardinality(keys) <= 32 THEN
    FOR n IN 1..pg_catalog.cardinality(keys) LOOP
      IF pg_catalog.array_position(keys, keys[n]) = n THEN
        counts := pg_catalog.array_append(counts, pg_catalog.cardinality(pg_catalog.array_positions(keys, keys[n]))::bigint);
      END IF;
    END LOOP;
    RETURN counts;
  END IF;
  RETURN ARRAY(
    SELECT pg_catalog.count(*)
    FROM (SELECT pg_catalog.unnest(keys), pg_catalog.generate_series(1, pg_catalog.cardinality(keys))) AS t(k, n)
    GROUP BY t.k ORDER BY pg_catalog.min(t.n));
END
$$;

-- Everywhere that each key is found. An xid has no order, so the server must group by hashing,
-- which keeps each group's rows in their order without a sort.
CREATE OR REPLACE FUNCTION plruby.ary_groups(keys anyarray) RETURNS plruby.int4_list1[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  groups plruby.int4_list1[] := '{}';
BEGIN
  IF pg_catalog.cardinality(keys) <= 64 AND pg_catalog.array_lower(keys, 1) = 1 AND pg_catalog.array_ndims(keys) = 1
      OR pg_catalog.cardinality(keys) = 0 THEN
    FOR n IN 1..pg_catalog.cardinality(keys) LOOP
      IF pg_catalog.array_position(keys, keys[n]) = n THEN
        groups := pg_catalog.array_append(groups, ROW(pg_catalog.array_positions(keys, keys[n]))::plruby.int4_list1);
      END IF;
    END LOOP;
    RETURN groups;
  END IF;
  RETURN ARRAY(
    SELECT ROW(pg_catalog.array_agg(t.n))::plruby.int4_list1
    FROM (SELECT pg_catalog.unnest(keys), pg_catalog.generate_series(1, pg_catalog.cardinality(keys))) AS t(k, n)
    GROUP BY t.k, CASE WHEN t.n > 0 THEN '0'::pg_catalog.xid END ORDER BY pg_catalog.min(t.n));
END
$$;

-- Rearrange `kept`, which are positions in `ranks`, so that the `count` of lowest rank come first.
-- Gives those, and then the last pivot. This is a quickselect that gathers ties at the right end.
CREATE OR REPLACE FUNCTION plruby.ary_select(ranks integer[], kept integer[], count integer)
RETURNS integer[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  low integer := 1;
  high integer := pg_catalog.cardinality(kept);
  free integer;  -- where the next of a lower rank goes
  tied integer;  -- where the ties with the pivot start
  here integer;
  there integer;
  held integer;
BEGIN
  LOOP
    here := (low + high) / 2;
    held := kept[here]; kept[here] := kept[high]; kept[high] := held;
    free := low; here := low; tied := high;
    WHILE here < tied LOOP
      held := kept[here];
      IF ranks[held] = ranks[kept[high]] THEN
        tied := tied - 1;
        kept[here] := kept[tied]; kept[tied] := held;
        CONTINUE;
      ELSIF ranks[held] < ranks[kept[high]] THEN
        kept[here] := kept[free]; kept[free] := held;
        free := free + 1;
      END IF;
      here := here + 1;
    END LOOP;
    here := free; there := high;
    WHILE there >= tied AND there > here LOOP
      held := kept[here]; kept[here] := kept[there]; kept[there] := held;
      here := here + 1; there := there - 1;
    END LOOP;
    IF count < free - 1 THEN
      high := free - 1;
    ELSIF count > free + high - tied THEN
      low := free + high - tied + 1;
    ELSE
      RETURN kept[:count] || kept[free];
    END IF;
  END LOOP;
END
$$;

-- The positions of the `count` lowest ranks, unsorted. Among ties, they are those that Ruby's
-- min_by(count) keeps: it selects whenever it has gathered four times as many as it needs.
CREATE OR REPLACE FUNCTION plruby.ary_lowest(ranks integer[], count bigint) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  wanted integer := LEAST(count, pg_catalog.cardinality(ranks));
  kept integer[] := '{}';
  ceiling integer;
BEGIN
  IF count < 0 THEN
    RAISE EXCEPTION USING ERRCODE = '22023', MESSAGE = 'negative size (' || count::pg_catalog.text || ')';
  END IF;
  FOR n IN 1..pg_catalog.cardinality(ranks) LOOP
    CONTINUE WHEN wanted = 0 OR ranks[n] >= ceiling;
    kept := pg_catalog.array_append(kept, n);
    IF pg_catalog.cardinality(kept) = 4 * wanted THEN
      kept := plruby.ary_select(ranks, kept, wanted);
      ceiling := ranks[kept[wanted + 1]];
      kept := kept[:wanted];
    END IF;
  END LOOP;
  IF pg_catalog.cardinality(kept) > wanted THEN
    kept := plruby.ary_select(ranks, kept, wanted);
  END IF;
  RETURN kept[:wanted];
END
$$;
