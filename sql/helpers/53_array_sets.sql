-- Sorting arrays, and treating them as sets. Text compares in the collation of the call.
-- Starting a query takes as long as a loop over about a dozen items, so short arrays get loops.

CREATE OR REPLACE FUNCTION plruby.ary_sort(items anyarray) RETURNS anyarray
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF pg_catalog.cardinality(items) < 2 THEN
    RETURN items;
  ELSIF pg_catalog.cardinality(items) <= 4 AND pg_catalog.array_ndims(items) = 1 AND pg_catalog.array_lower(items, 1) = 1 THEN
    RETURN plruby.ary_pick(items, plruby.ary_order(items));
  END IF;
  RETURN ARRAY(SELECT pg_catalog.unnest(items) ORDER BY 1);
END
$$;

-- The positions of the keys from the least up. Equal ones keep their order.
-- With generate_series, the query would be planned again for each short array.
CREATE OR REPLACE FUNCTION plruby.ary_order(keys anyarray) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  places integer[];
  at integer;
BEGIN
  IF pg_catalog.cardinality(keys) <= 5 AND pg_catalog.array_ndims(keys) = 1 AND pg_catalog.array_lower(keys, 1) = 1 THEN
    places := '{1}';
    FOR n IN 2..pg_catalog.cardinality(keys) LOOP
      at := n;
      WHILE at > 1 AND COALESCE(keys[n] < keys[places[at - 1]], keys[n] IS NOT NULL) LOOP
        places[at] := places[at - 1];
        at := at - 1;
      END LOOP;
      places[at] := n;
    END LOOP;
    RETURN places;
  END IF;
  RETURN ARRAY(
    SELECT t.n
    FROM (SELECT pg_catalog.unnest(keys), pg_catalog.generate_subscripts(keys, 1)) AS t(k, n)
    ORDER BY t.k, t.n);
END
$$;

-- As ary_order, where the second keys decide between equal first ones.
CREATE OR REPLACE FUNCTION plruby.ary_order_pairs(firsts anyarray, seconds anycompatiblearray) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN ARRAY(
    SELECT t.n::integer FROM ROWS FROM (pg_catalog.unnest($1), pg_catalog.unnest($2)) WITH ORDINALITY AS t(a, b, n)
    ORDER BY t.a, t.b, t.n);
END
$$;

CREATE OR REPLACE FUNCTION plruby.ary_uniq(items anyarray) RETURNS anyarray
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  kept ALIAS FOR $0;
BEGIN
  IF pg_catalog.cardinality(items) > 32 THEN
    RETURN plruby.ary_pick(items, plruby.ary_firsts(items));
  END IF;
  kept := '{}';
  FOR n IN 1..pg_catalog.cardinality(items) LOOP
    IF pg_catalog.array_position(items, items[n]) = n THEN
      kept := pg_catalog.array_append(kept, items[n]);
    END IF;
  END LOOP;
  RETURN kept;
END
$$;

-- The items that are among the others, or else those that are not.
CREATE OR REPLACE FUNCTION plruby.ary_sift(items anyarray, others anyarray, among boolean) RETURNS anyarray
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  kept ALIAS FOR $0;
BEGIN
  IF pg_catalog.cardinality(others) > 32 AND pg_catalog.cardinality(items) > 32 THEN
    RETURN ARRAY(
      SELECT marked.k
      FROM (
        SELECT t.k, t.n, pg_catalog.max(t.n) OVER (PARTITION BY t.k)
        FROM (SELECT pg_catalog.unnest(items || others),
          pg_catalog.generate_series(1, pg_catalog.cardinality(items) + pg_catalog.cardinality(others))) AS t(k, n)
      ) AS marked(k, n, last)
      WHERE marked.n <= pg_catalog.cardinality(items) AND (marked.last > pg_catalog.cardinality(items)) = among
      ORDER BY marked.n);
  END IF;
  kept := '{}';
  FOR n IN 1..pg_catalog.cardinality(items) LOOP
    IF (pg_catalog.array_position(others, items[n]) IS NOT NULL) = among THEN
      kept := pg_catalog.array_append(kept, items[n]);
    END IF;
  END LOOP;
  RETURN kept;
END
$$;

CREATE OR REPLACE FUNCTION plruby.ary_common(items anyarray, others anyarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.ary_uniq(plruby.ary_sift(items, others, true))
$$;

CREATE OR REPLACE FUNCTION plruby.ary_except(items anyarray, others anyarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.ary_sift(items, others, false)
$$;

-- The server's operators compare every pair, and never match a NULL.

-- Whether they have an item in common that is not NULL.
CREATE OR REPLACE FUNCTION plruby.ary_meets(items anyarray, others anyarray) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.cardinality(others) <= 32 THEN items OPERATOR(pg_catalog.&&) others
    ELSE pg_catalog.cardinality(pg_catalog.array_remove(plruby.ary_common(items, others), NULL)) > 0 END
$$;

-- Whether each item is among the others.
CREATE OR REPLACE FUNCTION plruby.ary_within(items anyarray, others anyarray) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.cardinality(others) <= 32 AND pg_catalog.array_position(items, NULL) IS NULL
    THEN items OPERATOR(pg_catalog.<@) others
    ELSE pg_catalog.cardinality(plruby.ary_except(items, others)) = 0 END
$$;

-- Each key's place from the least up, which equal ones share.
CREATE OR REPLACE FUNCTION plruby.ary_ranks(keys anyarray) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  places CONSTANT integer[] := plruby.ary_order(keys);
  ranks integer[] := pg_catalog.array_fill(1, ARRAY[pg_catalog.cardinality(keys)]);
BEGIN
  FOR n IN 2..pg_catalog.cardinality(keys) LOOP
    ranks[places[n]] := CASE WHEN keys[places[n]] IS DISTINCT FROM keys[places[n - 1]] THEN n ELSE ranks[places[n - 1]] END;
  END LOOP;
  RETURN ranks;
END
$$;
