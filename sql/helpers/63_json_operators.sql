-- Operators on JSON values, whose classes are known only at run time.

-- The left side of an arithmetic operator.
CREATE OR REPLACE FUNCTION plruby.json_operand(v jsonb, operator text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) IN ('number', 'string', 'array') THEN v
    ELSE plruby.json_undefined(v, operator) END
$$;

-- `<=>`.
CREATE OR REPLACE FUNCTION plruby.json_cmp(a jsonb, b jsonb) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
DECLARE
  kind CONSTANT pg_catalog.text := pg_catalog.jsonb_typeof(a);
  sign integer;
BEGIN
  IF kind IS NULL OR kind IS DISTINCT FROM pg_catalog.jsonb_typeof(b) OR kind NOT IN ('number', 'string', 'array') THEN
    RETURN CASE WHEN a IS NOT DISTINCT FROM b THEN 0 END;
  ELSIF kind = 'number' THEN
    RETURN pg_catalog.sign(a::numeric - b::numeric);
  ELSIF kind = 'string' THEN
    RETURN pg_catalog.sign(pg_catalog.bttextcmp((a ->> 0) COLLATE "C", b ->> 0));
  END IF;
  FOR i IN 0 .. LEAST(pg_catalog.jsonb_array_length(a), pg_catalog.jsonb_array_length(b)) - 1 LOOP
    sign := plruby.json_cmp(a -> i, b -> i);
    IF sign IS DISTINCT FROM 0 THEN
      RETURN sign;
    END IF;
  END LOOP;
  RETURN pg_catalog.sign(pg_catalog.jsonb_array_length(a) - pg_catalog.jsonb_array_length(b));
END
$$;

-- As ary_order. NULL unless the items are all numbers or all strings.
CREATE OR REPLACE FUNCTION plruby.json_order(items jsonb[]) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  kind pg_catalog.text := pg_catalog.jsonb_typeof(items[1]);
  numbers numeric[];
  strings pg_catalog.text[];
  item pg_catalog.jsonb;
BEGIN
  FOREACH item IN ARRAY items LOOP
    IF (pg_catalog.jsonb_typeof(item) = kind AND kind IN ('number', 'string')) IS NOT TRUE THEN
      RETURN NULL;
    ELSIF kind = 'number' THEN
      numbers := pg_catalog.array_append(numbers, item::numeric);
    ELSE
      strings := pg_catalog.array_append(strings, item ->> 0);
    END IF;
  END LOOP;
  RETURN COALESCE(plruby.ary_order(numbers), plruby.ary_order(strings COLLATE "C"));
END
$$;

-- `<`, `<=`, `>` or `>=`.
CREATE OR REPLACE FUNCTION plruby.json_compare(a jsonb, operator text, b jsonb) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5 AS $$
DECLARE
  sign integer;
BEGIN
  IF pg_catalog.jsonb_typeof(a) = 'number' AND pg_catalog.jsonb_typeof(b) = 'number' THEN
    RETURN CASE operator COLLATE "C" WHEN '<' THEN a < b WHEN '<=' THEN a <= b WHEN '>' THEN a > b ELSE a >= b END;
  END IF;
  IF pg_catalog.jsonb_typeof(a) = 'object' THEN
    PERFORM plruby.json_hash_argument($3);
    RAISE EXCEPTION USING ERRCODE = '0A000', MESSAGE = 'Hash#' || operator || ' is not supported on JSON';
  ELSIF pg_catalog.jsonb_typeof(a) IN ('number', 'string') IS NOT TRUE THEN
    RETURN plruby.json_undefined(a, operator);
  END IF;
  sign := plruby.json_cmp(a, b);
  IF sign IS NULL THEN
    RAISE EXCEPTION USING ERRCODE = '22023', MESSAGE = 'comparison of ' || plruby.json_class(a) || ' with '
      || CASE WHEN pg_catalog.jsonb_typeof(b) = 'number' THEN plruby.json_to_s(b) ELSE plruby.json_label(b) END || ' failed';
  END IF;
  RETURN CASE operator COLLATE "C" WHEN '<' THEN sign < 0 WHEN '<=' THEN sign <= 0 WHEN '>' THEN sign > 0 ELSE sign >= 0 END;
END
$$;

-- Text that is equal where `eql?` is, so that 1 is not 1.0, and 1.5 is 1.50.
CREATE OR REPLACE FUNCTION plruby.json_canonical(v jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'string' OR plruby.json_is_int(v) THEN v::pg_catalog.text
    ELSE plruby.json_print(v, false) END
$$;

-- `a - b`, `a & b` or `a | b` of two Arrays.
CREATE OR REPLACE FUNCTION plruby.json_sift(a jsonb, operator text, b jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN COALESCE((
    SELECT pg_catalog.jsonb_agg(marked.item ORDER BY marked.place)
    FROM (
      SELECT e.item, e.place, pg_catalog.min(e.place) OVER same, pg_catalog.max(e.place) OVER same
      FROM pg_catalog.jsonb_array_elements($1 || $3) WITH ORDINALITY e(item, place)
      WINDOW same AS (PARTITION BY plruby.json_canonical(e.item) COLLATE "C")
    ) marked(item, place, first, last)
    WHERE CASE $2 COLLATE "C" WHEN '-' THEN marked.last <= pg_catalog.jsonb_array_length($1)
      WHEN '|' THEN marked.place = marked.first
      ELSE marked.place = marked.first AND marked.first <= pg_catalog.jsonb_array_length($1)
        AND marked.last > pg_catalog.jsonb_array_length($1) END
  ), '[]');
END
$$;

-- `+`, `-`, `*`, `/`, `%`, `**`, `&` or `|`.
CREATE OR REPLACE FUNCTION plruby.json_compute(a jsonb, operator text, b jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10 AS $$
DECLARE
  op CONSTANT pg_catalog.text COLLATE "C" := operator;
  class pg_catalog.text COLLATE "C";
BEGIN
  IF plruby.json_is_int(a) AND plruby.json_is_int(b) THEN
    RETURN pg_catalog.to_jsonb(CASE op
      WHEN '+' THEN a::numeric + b::numeric WHEN '*' THEN a::numeric * b::numeric WHEN '-' THEN a::numeric - b::numeric
      WHEN '/' THEN plruby.int_div(a::bigint, b::bigint) WHEN '%' THEN plruby.int_mod(a::bigint, b::bigint)
      WHEN '**' THEN plruby.int_pow(a::bigint, b::bigint)
      WHEN '&' THEN a::bigint & b::bigint ELSE a::bigint | b::bigint END);
  ELSIF pg_catalog.jsonb_typeof(a) = 'number' AND op NOT IN ('&', '|')
      OR plruby.json_is_int(a) AND pg_catalog.jsonb_typeof(b) IS DISTINCT FROM 'number' THEN
    IF pg_catalog.jsonb_typeof(b) IS DISTINCT FROM 'number' THEN
      RAISE EXCEPTION USING ERRCODE = 'RB001',
        MESSAGE = plruby.json_label(b) || ' can''t be coerced into ' || plruby.json_class(a);
    END IF;
    RETURN plruby.json_of_float(CASE op
      WHEN '+' THEN a::float + b::float WHEN '*' THEN a::float * b::float WHEN '-' THEN a::float - b::float
      WHEN '/' THEN plruby.flo_div(a::float, b::float) WHEN '%' THEN plruby.flo_mod(a::float, b::float)
      ELSE CASE WHEN plruby.json_is_int(b) THEN plruby.flo_pow_int(a::float, b::bigint)
        ELSE plruby.flo_pow(a::float, b::float) END END);
  END IF;
  class := plruby.json_class(a);
  IF class IN ('NilClass', 'TrueClass', 'FalseClass') AND op IN ('&', '|') THEN
    RETURN pg_catalog.to_jsonb(CASE op WHEN '&' THEN class = 'TrueClass' AND (b <> 'false') IS TRUE
      ELSE class = 'TrueClass' OR (b <> 'false') IS TRUE END);
  ELSIF (class, op) IN (('String', '+'), ('Array', '+'), ('Array', '-'), ('Array', '&'), ('Array', '|')) THEN
    IF plruby.json_class(b) <> class THEN
      RAISE EXCEPTION USING ERRCODE = 'RB001',
        MESSAGE = 'no implicit conversion of ' || plruby.json_label(b) || ' into ' || class;
    END IF;
    RETURN CASE WHEN class = 'String' THEN pg_catalog.to_jsonb((a ->> 0) || (b ->> 0))
      WHEN op = '+' THEN a || b ELSE plruby.json_sift(a, op, b) END;
  ELSIF class = 'Array' AND op = '*' AND pg_catalog.jsonb_typeof(b) = 'string' THEN
    RETURN pg_catalog.to_jsonb(plruby.json_join(plruby.json_items(a, op), b ->> 0));
  ELSIF class IN ('String', 'Array') AND op = '*' THEN
    IF pg_catalog.jsonb_typeof(b) IS DISTINCT FROM 'number' THEN
      RAISE EXCEPTION USING ERRCODE = 'RB001',
        MESSAGE = 'no implicit conversion of ' || plruby.json_label(b) || ' into Integer';
    END IF;
    RETURN CASE WHEN class = 'String' THEN pg_catalog.to_jsonb(plruby.str_repeat(a ->> 0, plruby.json_to_i(b)))
      ELSE ('[' || pg_catalog.ltrim(plruby.str_repeat(CASE WHEN a = '[]' THEN ''
        ELSE ',' || pg_catalog.left(pg_catalog.substr(a::pg_catalog.text, 2), -1) END, plruby.json_to_i(b)), ',')
        || ']')::pg_catalog.jsonb END;
  ELSIF class = 'String' AND op = '%' THEN
    RAISE EXCEPTION USING ERRCODE = '0A000', MESSAGE = 'String#% is not supported on JSON', HINT = 'Call to_s first.';
  END IF;
  RETURN plruby.json_undefined(a, op);
END
$$;

-- As json_compute, with no call for the sum, difference or product of two Integers.
CREATE OR REPLACE FUNCTION plruby.json_arithmetic(a jsonb, operator text, b jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN operator COLLATE "C" IN ('+', '-', '*') AND plruby.json_is_int(a) AND plruby.json_is_int(b)
    THEN pg_catalog.to_jsonb(CASE operator COLLATE "C" WHEN '+' THEN a::numeric + b::numeric
      WHEN '-' THEN a::numeric - b::numeric ELSE a::numeric * b::numeric END)
    ELSE plruby.json_compute(a, operator, b) END
$$;

-- Array#sum. From the first Float on, it compensates for rounding as Ruby does.
CREATE OR REPLACE FUNCTION plruby.json_sum(items jsonb[], start jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  total pg_catalog.jsonb := start;
  whole numeric := CASE WHEN plruby.json_is_int(start) THEN start::numeric END;
  floats float[];
  item pg_catalog.jsonb;
BEGIN
  IF whole IS NULL AND pg_catalog.jsonb_typeof(start) = 'number' THEN
    floats := ARRAY[start::float];
  END IF;
  FOREACH item IN ARRAY items LOOP
    IF whole IS NOT NULL AND plruby.json_is_int(item) THEN
      whole := whole + item::numeric;
    ELSIF pg_catalog.jsonb_typeof(item) = 'number' AND pg_catalog.jsonb_typeof(start) = 'number' THEN
      floats := COALESCE(floats, ARRAY[whole::float]);
      floats := pg_catalog.array_append(floats, item::float);
      whole := NULL;
    ELSE
      total := plruby.json_compute(total, '+', item);
    END IF;
  END LOOP;
  RETURN COALESCE(pg_catalog.to_jsonb(whole), plruby.json_of_float(plruby.flo_sum(floats)), total);
END
$$;
