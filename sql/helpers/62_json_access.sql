-- Reading and changing JSON. The readers give JSON's null as it is, for the caller to turn to nil.

-- `v[key]` for a receiver and a key of any classes.
CREATE OR REPLACE FUNCTION plruby.json_index(v jsonb, key jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
DECLARE
  class CONSTANT pg_catalog.text COLLATE "C" := plruby.json_class(v);
  at bigint;
BEGIN
  IF class = 'Hash' THEN
    RETURN CASE WHEN pg_catalog.jsonb_typeof(key) = 'string' THEN v -> (key ->> 0) END;
  ELSIF class NOT IN ('Array', 'String', 'Integer') THEN
    RETURN plruby.json_undefined(v, '[]');
  ELSIF class = 'String' AND pg_catalog.jsonb_typeof(key) = 'string' THEN
    RETURN CASE WHEN pg_catalog.strpos((v ->> 0) COLLATE "C", key ->> 0) > 0 THEN key END;
  ELSIF pg_catalog.jsonb_typeof(key) IS DISTINCT FROM 'number' THEN
    RAISE EXCEPTION USING ERRCODE = 'RB001',
      MESSAGE = 'no implicit conversion of ' || plruby.json_label(key) || ' into Integer';
  END IF;
  at := pg_catalog.trunc(key::numeric);
  RETURN CASE class
    WHEN 'Array' THEN v -> LEAST(GREATEST(at, -2147483647), 2147483647)::integer
    WHEN 'String' THEN pg_catalog.to_jsonb(plruby.str_at(v ->> 0, at))
    ELSE pg_catalog.to_jsonb(CASE WHEN at < 0 THEN 0 ELSE (v::bigint >> LEAST(at, 63)::integer) & 1 END) END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_other_get(v jsonb, key text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RETURN plruby.json_index(v, pg_catalog.to_jsonb(key));
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_get(v jsonb, key text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT COALESCE(v -> key,
    CASE WHEN pg_catalog.jsonb_typeof(v) = 'object' THEN NULL ELSE plruby.json_other_get(v, key) END)
$$;

-- The next three give nil for JSON's null. The last is also out of TOAST, so that reads are cheap.

CREATE OR REPLACE FUNCTION plruby.json_read(v jsonb, key text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT NULLIF(plruby.json_get(v, key), 'null')
$$;

CREATE OR REPLACE FUNCTION plruby.json_nth(list jsonb, index integer) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT NULLIF(list -> index, 'null')
$$;

CREATE OR REPLACE FUNCTION plruby.json_whole(v jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT NULLIF(v #> '{}', 'null')
$$;

CREATE OR REPLACE FUNCTION plruby.json_equal(a jsonb, b jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT a = b
$$;

CREATE OR REPLACE FUNCTION plruby.json_of(value anyelement) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.to_jsonb(value)
$$;

-- `v[key].to_s`, `.to_i` and `.to_f`, quick where the class is the likely one.

CREATE OR REPLACE FUNCTION plruby.json_get_s(v jsonb, key text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v -> key) = 'string' THEN v ->> key
    ELSE plruby.json_other_to_s(plruby.json_get(v, key)) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_other_to_i(v jsonb) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  RETURN plruby.json_to_i(v);
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_get_i(v jsonb, key text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v -> key) = 'number' THEN pg_catalog.trunc((v -> key)::numeric)::bigint
    ELSE plruby.json_other_to_i(plruby.json_get(v, key)) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_other_to_f(v jsonb) RETURNS float8
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  RETURN plruby.json_to_f(v);
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_get_f(v jsonb, key text) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v -> key) = 'number' THEN (v -> key)::float
    ELSE plruby.json_other_to_f(plruby.json_get(v, key)) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_at(v jsonb, index bigint) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'array' AND index BETWEEN -2147483647 AND 2147483647
    THEN v -> index::integer ELSE plruby.json_index(v, pg_catalog.to_jsonb(index)) END
$$;

-- A value that `dig` goes on into: a Hash, an Array, or an empty Hash for nil.
CREATE OR REPLACE FUNCTION plruby.json_diggable(v jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE COALESCE(pg_catalog.jsonb_typeof(v), 'null') WHEN 'object' THEN v WHEN 'array' THEN v WHEN 'null' THEN '{}'
    ELSE plruby.fail(v, 'TypeError', 'a ' || pg_catalog.jsonb_typeof(v) || ' does not have #dig method') END
$$;

CREATE OR REPLACE FUNCTION plruby.json_container(v jsonb, method text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) IN ('object', 'array') THEN v ELSE plruby.json_undefined(v, method) END
$$;

-- Raises for a `fetch` that found nothing.
CREATE OR REPLACE FUNCTION plruby.json_not_found(v jsonb, key jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'object' THEN
    RAISE EXCEPTION USING ERRCODE = 'RB003', MESSAGE = 'key not found: ' || plruby.json_print(key, true);
  END IF;
  RAISE EXCEPTION USING ERRCODE = 'RB002', MESSAGE = pg_catalog.format('index %s outside of array bounds: %s...%s',
    key, -pg_catalog.jsonb_array_length(v), pg_catalog.jsonb_array_length(v));
END
$$;

-- The key under which a Hash stores a value. Any other key would come back as a String.
CREATE OR REPLACE FUNCTION plruby.json_key(key jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(key) = 'string' THEN
    RETURN key ->> 0;
  END IF;
  RAISE EXCEPTION USING ERRCODE = 'RB001', HINT = 'Convert the key with to_s.',
    MESSAGE = 'a key of a JSON object must be a String, not ' || plruby.json_label(key);
END
$$;

-- The receiver after `v[key] = item`.
CREATE OR REPLACE FUNCTION plruby.json_store(v jsonb, key jsonb, item jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
DECLARE
  at bigint;
  size integer;
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'object' THEN
    RETURN v || pg_catalog.jsonb_build_object(plruby.json_key(key), item);
  ELSIF pg_catalog.jsonb_typeof(v) = 'string' THEN
    RAISE EXCEPTION USING ERRCODE = '0A000', MESSAGE = 'cannot assign into a String inside JSON';
  END IF;
  size := pg_catalog.jsonb_array_length(plruby.json_receiver(v, 'array', '[]='));
  PERFORM plruby.json_index(v, key) WHERE NOT plruby.json_is_int($2);
  at := pg_catalog.trunc(key::numeric);
  IF at < -size THEN
    RAISE EXCEPTION USING ERRCODE = 'RB002',
      MESSAGE = pg_catalog.format('index %s too small for array; minimum: -%s', at, size);
  ELSIF at < size THEN
    RETURN pg_catalog.jsonb_set(v, ARRAY[at::pg_catalog.text], COALESCE(item, 'null'));
  END IF;
  RETURN v || pg_catalog.to_jsonb(pg_catalog.array_fill(NULL::integer, ARRAY[(at - size)::integer]))
    || pg_catalog.jsonb_build_array(item);
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_put(v jsonb, key text, item jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'object' AND key IS NOT NULL
    THEN pg_catalog.jsonb_set(v, ARRAY[key], COALESCE(item, 'null'))
    ELSE plruby.json_store(v, pg_catalog.to_jsonb(key), item) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_put_at(v jsonb, index bigint, item jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT plruby.json_store(v, pg_catalog.to_jsonb(index), item)
$$;

-- The key of the item at this index in json_list.
CREATE OR REPLACE FUNCTION plruby.json_item_key(v jsonb, index integer, item jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'object' THEN item -> 0 ELSE pg_catalog.to_jsonb(index) END
$$;

-- The key of the item that `first` or `last` gives.
CREATE OR REPLACE FUNCTION plruby.json_end_key(v jsonb, method text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) IN ('array', 'string')
      THEN CASE method COLLATE "C" WHEN 'first' THEN '0'::pg_catalog.jsonb ELSE '-1' END
    WHEN method COLLATE "C" = 'first' THEN plruby.json_pairs(v, method) -> 0 -> 0
    ELSE plruby.json_undefined(v, method) END
$$;

-- An Array's element, a Hash's [key, value] pair or a String's character; nil for no key.
CREATE OR REPLACE FUNCTION plruby.json_item(v jsonb, key jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN key IS NULL THEN NULL WHEN pg_catalog.jsonb_typeof(v) = 'array' THEN v -> key::integer
    WHEN pg_catalog.jsonb_typeof(v) = 'object' THEN pg_catalog.jsonb_build_array(key, v -> (key ->> 0))
    ELSE COALESCE(plruby.json_index(v, key), '""') END
$$;

CREATE OR REPLACE FUNCTION plruby.json_put_item(v jsonb, key jsonb, item jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.json_store(v, key, CASE WHEN pg_catalog.jsonb_typeof(v) = 'object' THEN item -> 1 ELSE item END)
$$;

-- What `a, b = v` assigns from.
CREATE OR REPLACE FUNCTION plruby.json_spread(v jsonb) RETURNS jsonb[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) IS DISTINCT FROM 'array' THEN ARRAY[v]
    WHEN pg_catalog.jsonb_array_length(v) = 2 THEN ARRAY[NULLIF(v -> 0, 'null'), NULLIF(v -> 1, 'null')]
    ELSE plruby.json_items(v, 'to_ary') END
$$;

-- One item of json_spread(v), counted from 0.
CREATE OR REPLACE FUNCTION plruby.json_part(v jsonb, index integer) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'array' THEN NULLIF(v -> index, 'null') WHEN index = 0 THEN v END
$$;

-- The receiver after `v.delete(key)`.
CREATE OR REPLACE FUNCTION plruby.json_delete(v jsonb, key jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'object' THEN
    RETURN CASE WHEN pg_catalog.jsonb_typeof(key) = 'string' THEN v - (key ->> 0) ELSE v END;
  ELSIF pg_catalog.jsonb_typeof(v) = 'string' THEN
    RETURN v;
  END IF;
  RETURN pg_catalog.to_jsonb(pg_catalog.array_remove(plruby.json_items(v, 'delete'), key));
END
$$;

-- The value of `v.delete(key)`.
CREATE OR REPLACE FUNCTION plruby.json_deleted(v jsonb, key jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'array' THEN
    RETURN (SELECT e.item FROM pg_catalog.jsonb_array_elements($1) WITH ORDINALITY e(item, place)
      WHERE e.item = $2 ORDER BY e.place DESC LIMIT 1);
  ELSIF pg_catalog.jsonb_typeof(v) = 'string' THEN
    RETURN pg_catalog.to_jsonb(plruby.str_delete(v ->> 0, ARRAY[COALESCE(plruby.json_as_text(key),
      plruby.fail(v ->> 0, 'TypeError', 'no implicit conversion of nil into String'))]));
  END IF;
  RETURN CASE WHEN pg_catalog.jsonb_typeof(key) = 'string' THEN NULLIF(v -> (key ->> 0), 'null') END;
END
$$;

-- The receiver after `v << item`.
CREATE OR REPLACE FUNCTION plruby.json_append(v jsonb, item jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'array' THEN
    RETURN v || pg_catalog.jsonb_build_array(item);
  ELSIF plruby.json_is_int(v) OR (pg_catalog.jsonb_typeof(v) = 'string' AND plruby.json_is_int(item)) THEN
    RAISE EXCEPTION USING ERRCODE = '0A000', HINT = 'Convert it first, with to_i or chr.',
      MESSAGE = '<< with an Integer is not supported on a JSON ' || pg_catalog.jsonb_typeof(v);
  END IF;
  RETURN pg_catalog.to_jsonb((plruby.json_receiver(v, 'string', '<<') ->> 0) || COALESCE(
    plruby.json_as_text(item), plruby.fail(v ->> 0, 'TypeError', 'no implicit conversion of nil into String')));
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_concat(v jsonb, more jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'array' THEN
    RETURN v || COALESCE(plruby.json_as_array(more),
      plruby.fail(v, 'TypeError', 'no implicit conversion of nil into Array'));
  END IF;
  RETURN plruby.json_append(plruby.json_receiver(v, 'string', 'concat'), more);
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_other_size(v jsonb, method text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  RETURN CASE
    WHEN pg_catalog.jsonb_typeof(v) = 'object'
      THEN pg_catalog.jsonb_array_length(pg_catalog.jsonb_path_query_array(v, 'strict $.*.type()'))
    WHEN plruby.json_is_int(v) AND method COLLATE "C" = 'size' THEN 8
    ELSE pg_catalog.length(plruby.json_receiver(v, 'string', method) ->> 0) END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_size(v jsonb, method text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'array' THEN pg_catalog.jsonb_array_length(v)
    ELSE plruby.json_other_size(v, method) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_empty(v jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE pg_catalog.jsonb_typeof(v) WHEN 'array' THEN pg_catalog.jsonb_array_length(v) = 0
    WHEN 'object' THEN v = '{}' WHEN 'string' THEN v = '""' ELSE plruby.json_undefined(v, 'empty?')::boolean END
$$;

CREATE OR REPLACE FUNCTION plruby.json_blank(v jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE pg_catalog.jsonb_typeof(v) WHEN 'string' THEN plruby.str_blank(v ->> 0) WHEN 'number' THEN false
    WHEN 'array' THEN pg_catalog.jsonb_array_length(v) = 0 WHEN 'object' THEN v = '{}'
    WHEN 'boolean' THEN NOT v::boolean ELSE true END
$$;

CREATE OR REPLACE FUNCTION plruby.json_include(v jsonb, item jsonb) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RETURN CASE pg_catalog.jsonb_typeof(v)
    WHEN 'object' THEN (pg_catalog.jsonb_typeof(item) = 'string' AND v ? (item ->> 0)) IS TRUE
    WHEN 'array' THEN CASE WHEN pg_catalog.jsonb_typeof(item) IN ('array', 'object')
      THEN (item = ANY (plruby.json_items(v, 'include?'))) IS TRUE ELSE v @> COALESCE(item, 'null') END
    ELSE pg_catalog.strpos((plruby.json_receiver(v, 'string', 'include?') ->> 0) COLLATE "C", COALESCE(
      plruby.json_as_text(item), plruby.fail(v ->> 0, 'TypeError', 'no implicit conversion of nil into String'))) > 0
  END;
END
$$;

-- Hash#slice.
CREATE OR REPLACE FUNCTION plruby.json_slice(v jsonb, keys text[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  whole CONSTANT pg_catalog.jsonb := v #> '{}';
  kept pg_catalog.text[] := '{}';
  items pg_catalog.jsonb[] := '{}';
  key pg_catalog.text;
BEGIN
  FOREACH key IN ARRAY keys LOOP
    CONTINUE WHEN (whole ? key) IS NOT TRUE;
    kept := pg_catalog.array_append(kept, key);
    items := pg_catalog.array_append(items, whole -> key);
  END LOOP;
  RETURN plruby.json_hash(kept, items);
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_deep_merge(a jsonb, b jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  ours CONSTANT pg_catalog.jsonb := a #> '{}';
  keys CONSTANT pg_catalog.text[] := plruby.json_keys(b);
  items pg_catalog.jsonb[] := plruby.json_values(b);
BEGIN
  FOR i IN 1 .. pg_catalog.cardinality(keys) LOOP
    IF pg_catalog.jsonb_typeof(items[i]) = 'object' AND pg_catalog.jsonb_typeof(ours -> keys[i]) = 'object' THEN
      items[i] := plruby.json_deep_merge(ours -> keys[i], items[i]);
    END IF;
  END LOOP;
  RETURN ours || plruby.json_hash(keys, items);
END
$$;

-- Array#flatten; a negative depth has no limit.
CREATE OR REPLACE FUNCTION plruby.json_flatten(items jsonb[], depth bigint) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  flat pg_catalog.jsonb[] := '{}';
  item pg_catalog.jsonb;
  leaf pg_catalog.jsonb;
BEGIN
  FOREACH item IN ARRAY items LOOP
    FOREACH leaf IN ARRAY CASE WHEN pg_catalog.jsonb_typeof(item) = 'array' AND depth <> 0
      THEN plruby.json_flatten(plruby.json_items(item, 'flatten'), depth - 1) ELSE ARRAY[item] END
    LOOP
      flat := pg_catalog.array_append(flat, leaf);
    END LOOP;
  END LOOP;
  RETURN flat;
END
$$;

-- Every key at any depth, for deep_transform_keys.
CREATE OR REPLACE FUNCTION plruby.json_deep_keys(v jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  keys pg_catalog.text[] := '{}';
  part pg_catalog.jsonb;
  key pg_catalog.text;
BEGIN
  FOREACH part IN ARRAY plruby.json_items(
    pg_catalog.jsonb_path_query_array(v, 'strict $.** ? (@.type() == "object")'), 'each')
  LOOP
    FOREACH key IN ARRAY plruby.json_keys(part) LOOP
      keys := pg_catalog.array_append(keys, key);
    END LOOP;
  END LOOP;
  RETURN keys;
END
$$;

-- The value with each key at any depth replaced by what `names` has for it.
CREATE OR REPLACE FUNCTION plruby.json_deep_rename(v jsonb, names jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  keys pg_catalog.text[];
  items pg_catalog.jsonb[];
BEGIN
  IF pg_catalog.jsonb_typeof(v) = 'object' THEN
    keys := plruby.json_keys(v);
    items := plruby.json_values(v);
  ELSIF pg_catalog.jsonb_typeof(v) = 'array' THEN
    items := plruby.json_items(v, 'each');
  ELSE
    RETURN v;
  END IF;
  FOR i IN 1 .. pg_catalog.cardinality(items) LOOP
    IF keys IS NOT NULL THEN
      keys[i] := names ->> keys[i];
    END IF;
    IF pg_catalog.jsonb_typeof(items[i]) IN ('object', 'array') THEN
      items[i] := plruby.json_deep_rename(items[i], names);
    END IF;
  END LOOP;
  RETURN COALESCE(plruby.json_hash(keys, items), pg_catalog.to_jsonb(items));
END
$$;

-- The paths, each a JSON array, at which a deep merge of two objects must choose a value.
CREATE OR REPLACE FUNCTION plruby.json_clashes(ours jsonb, theirs jsonb, path jsonb) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  found_paths pg_catalog.jsonb[] := '{}';
  key pg_catalog.text;
BEGIN
  FOR key IN SELECT k FROM pg_catalog.jsonb_object_keys(theirs) k WHERE ours ? k LOOP
    IF pg_catalog.jsonb_typeof(ours -> key) = 'object' AND pg_catalog.jsonb_typeof(theirs -> key) = 'object' THEN
      found_paths := found_paths || plruby.json_clashes(ours -> key, theirs -> key, path || pg_catalog.to_jsonb(key));
    ELSE
      found_paths := found_paths || (path || pg_catalog.to_jsonb(key));
    END IF;
  END LOOP;
  RETURN found_paths;
END
$$;
