-- A jsonb as the Ruby value that JSON.parse would give. nil is NULL, and never JSON's null; a
-- number with digits after its point is a Float. `v ->> 0` is the quickest way to a scalar's text.

CREATE OR REPLACE FUNCTION plruby.json_is_int(v jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'number' THEN pg_catalog.scale(v::numeric) = 0 ELSE false END
$$;

CREATE OR REPLACE FUNCTION plruby.json_class(v jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE pg_catalog.jsonb_typeof(v)
    WHEN 'string' THEN 'String'
    WHEN 'number' THEN CASE WHEN pg_catalog.scale(v::numeric) = 0 THEN 'Integer' ELSE 'Float' END
    WHEN 'object' THEN 'Hash'
    WHEN 'array' THEN 'Array'
    WHEN 'boolean' THEN CASE WHEN v::boolean THEN 'TrueClass' ELSE 'FalseClass' END
    ELSE 'NilClass'
  END
$$;

-- How Ruby's messages name a value.
CREATE OR REPLACE FUNCTION plruby.json_label(v jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE COALESCE(pg_catalog.jsonb_typeof(v), 'null') WHEN 'null' THEN 'nil'
    WHEN 'boolean' THEN v::pg_catalog.text ELSE plruby.json_class(v) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_undefined(v jsonb, method text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = '22004', MESSAGE = 'undefined method `' || method || ''' for '
    || CASE WHEN plruby.json_label(v) = 'nil' THEN 'nil:NilClass' ELSE plruby.json_label(v) END;
END
$$;

-- Keeps nil, and raises for anything else.
CREATE OR REPLACE FUNCTION plruby.json_mismatch(v jsonb, wanted text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1 AS $$
BEGIN
  IF v = 'null' THEN
    RETURN NULL;
  END IF;
  RAISE EXCEPTION USING ERRCODE = 'RB001',
    MESSAGE = 'no implicit conversion of ' || plruby.json_label(v) || ' into ' || wanted;
END
$$;

-- Checked conversions. Each keeps nil, and raises rather than lose anything.

CREATE OR REPLACE FUNCTION plruby.json_as_text(v jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'string' THEN v ELSE plruby.json_mismatch(v, 'String') END ->> 0
$$;

CREATE OR REPLACE FUNCTION plruby.json_as_int(v jsonb) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.json_is_int(v) THEN v ELSE plruby.json_mismatch(v, 'Integer') END::bigint
$$;

CREATE OR REPLACE FUNCTION plruby.json_as_decimal(v jsonb) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'number' THEN v ELSE plruby.json_mismatch(v, 'BigDecimal') END::numeric
$$;

CREATE OR REPLACE FUNCTION plruby.json_as_float(v jsonb) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'number' THEN v ELSE plruby.json_mismatch(v, 'Float') END::float
$$;

CREATE OR REPLACE FUNCTION plruby.json_as_bool(v jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'boolean' THEN v ELSE plruby.json_mismatch(v, 'true or false') END::boolean
$$;

CREATE OR REPLACE FUNCTION plruby.json_as_array(v jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'array' THEN v ELSE plruby.json_mismatch(v, 'Array') END
$$;

CREATE OR REPLACE FUNCTION plruby.json_as_hash(v jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'object' THEN v ELSE plruby.json_mismatch(v, 'Hash') END
$$;

CREATE OR REPLACE FUNCTION plruby.json_hash_argument(v jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT COALESCE(plruby.json_as_hash(v), plruby.fail(v, 'TypeError', 'no implicit conversion of nil into Hash'))
$$;

-- The receiver of a method that only one class has; `kind` is as jsonb_typeof gives it.
CREATE OR REPLACE FUNCTION plruby.json_receiver(v jsonb, kind text, method text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = kind COLLATE "C" THEN v ELSE plruby.json_undefined(v, method) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_of_float(x float8) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
BEGIN
  IF pg_catalog.abs(x) >= 'Infinity' THEN
    RAISE EXCEPTION USING ERRCODE = 'RB012', MESSAGE = plruby.flo_to_s(x) || ' not allowed in JSON';
  END IF;
  RETURN pg_catalog.to_jsonb(plruby.flo_to_dec(x) + 0.0);
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_pairs(v jsonb, method text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
DECLARE
  keys pg_catalog.jsonb;
  pairs pg_catalog.jsonb[];
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'object' AND pg_catalog.pg_column_size(v #> '{}') < 300 THEN
    keys := pg_catalog.jsonb_path_query_array(v, 'strict $.keyvalue().key');
    FOR i IN 0 .. pg_catalog.jsonb_array_length(keys) - 1 LOOP
      pairs := pg_catalog.array_append(pairs, pg_catalog.jsonb_build_array(keys -> i, v -> (keys ->> i)));
    END LOOP;
    RETURN COALESCE(pg_catalog.to_jsonb(pairs), '[]');
  END IF;
  RETURN COALESCE((SELECT pg_catalog.jsonb_agg(pg_catalog.jsonb_build_array(e.key, e.value))
    FROM pg_catalog.jsonb_each(plruby.json_receiver($1, 'object', $2)) e), '[]');
END
$$;

-- An Array, or the [key, value] pairs of a Hash. It is out of TOAST, so subscripts are cheap.
CREATE OR REPLACE FUNCTION plruby.json_list(v jsonb, method text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'array' THEN v #> '{}' ELSE plruby.json_pairs(v, method) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_items(v jsonb, method text) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  list CONSTANT pg_catalog.jsonb := plruby.json_list(v, method);
  items pg_catalog.jsonb[] := '{}';
BEGIN
  FOR i IN 0 .. pg_catalog.jsonb_array_length(list) - 1 LOOP
    items := pg_catalog.array_append(items, NULLIF(list -> i, 'null'));
  END LOOP;
  RETURN items;
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_elements(v jsonb) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN CASE WHEN plruby.json_as_array(v) IS NOT NULL THEN plruby.json_items(v, 'to_ary') END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_keys(v jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN ARRAY(SELECT pg_catalog.jsonb_object_keys($1));
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_values(v jsonb) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.json_items(pg_catalog.jsonb_path_query_array(v, 'strict $.*'), 'values');
END
$$;

-- A nil key is "", as in to_json.
CREATE OR REPLACE FUNCTION plruby.json_hash(keys text[], items jsonb[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  result pg_catalog.jsonb := '{}';
  size integer := pg_catalog.cardinality(keys);
BEGIN
  IF size > 6 THEN
    RETURN (SELECT pg_catalog.jsonb_object_agg(COALESCE(e.k, ''), e.v)
      FROM ROWS FROM (pg_catalog.unnest($1), pg_catalog.unnest($2)) e(k, v));
  ELSIF size > 2 THEN
    -- A pair that is given again changes nothing.
    RETURN pg_catalog.jsonb_build_object(COALESCE(keys[1], ''), items[1], COALESCE(keys[2], ''), items[2], COALESCE(keys[3], ''), items[3],
      COALESCE(keys[LEAST(4, size)], ''), items[LEAST(4, size)], COALESCE(keys[LEAST(5, size)], ''), items[LEAST(5, size)],
      COALESCE(keys[size], ''), items[size]);
  END IF;
  FOR i IN 1 .. size LOOP
    result := result || pg_catalog.jsonb_build_object(COALESCE(keys[i], ''), items[i]);
  END LOOP;
  RETURN result;
END
$$;

-- Some of the items of `v`, as a value of its class.
CREATE OR REPLACE FUNCTION plruby.json_like(v jsonb, items jsonb[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  result pg_catalog.jsonb := '{}';
  given pg_catalog.jsonb;
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'array' THEN
    RETURN pg_catalog.to_jsonb(items);
  ELSIF pg_catalog.cardinality(items) <= 6 THEN
    FOREACH given IN ARRAY items LOOP
      result := result || pg_catalog.jsonb_build_object(given ->> 0, given -> 1);
    END LOOP;
    RETURN result;
  END IF;
  RETURN COALESCE((SELECT pg_catalog.jsonb_object_agg(e.pair ->> 0, e.pair -> 1) FROM pg_catalog.unnest($2) e(pair)), '{}');
END
$$;

-- An Array or a Hash without its nils.
CREATE OR REPLACE FUNCTION plruby.json_without_nil(v jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  keys pg_catalog.jsonb;
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'array' THEN
    RETURN pg_catalog.jsonb_path_query_array(v, 'strict $[*] ? (@.type() != "null")');
  END IF;
  keys := pg_catalog.jsonb_path_query_array(v, 'strict $.keyvalue() ? (@.value.type() == "null").key');
  IF pg_catalog.jsonb_array_length(keys) > 6 THEN
    RETURN v - plruby.any_texts(keys);
  END IF;
  FOR i IN 0 .. pg_catalog.jsonb_array_length(keys) - 1 LOOP
    v := v - (keys ->> i);
  END LOOP;
  RETURN v;
END
$$;
