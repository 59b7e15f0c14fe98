-- The SQL types that Active Record gives a class of their own: ranges, hstore, inet and bytea.

-- The Ruby class of a type's values. One without a class of its own is a String.
CREATE OR REPLACE FUNCTION plruby.type_class(type oid) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 20 AS $$
DECLARE
  entry record;
BEGIN
  SELECT t.typname, t.typtype, t.typbasetype, t.typcategory INTO entry
  FROM pg_catalog.pg_type t WHERE t.oid = $1;
  RETURN CASE
    WHEN entry.typtype = 'd' THEN plruby.type_class(entry.typbasetype)
    WHEN entry.typtype = 'r' THEN 'Range'
    WHEN entry.typtype = 'm' THEN 'Multirange'
    WHEN entry.typcategory = 'A' THEN 'Array'
    WHEN entry.typcategory IN ('C', 'P') THEN 'Row'
    WHEN entry.typcategory = 'I' THEN 'IPAddr'
    WHEN entry.typcategory = 'B' THEN 'Boolean'
    WHEN entry.typname IN ('int2', 'int4', 'int8', 'oid') THEN 'Integer'
    WHEN entry.typname IN ('float4', 'float8') THEN 'Float'
    WHEN entry.typname IN ('timestamp', 'timestamptz') THEN 'Time'
    WHEN entry.typname IN ('json', 'jsonb') THEN 'JSON'
    WHEN entry.typname = 'numeric' THEN 'BigDecimal'
    WHEN entry.typname = 'date' THEN 'Date'
    WHEN entry.typname = 'interval' THEN 'ActiveSupport::Duration'
    WHEN entry.typname = 'hstore' THEN 'Hash'
    WHEN entry.typname = 'bytea' THEN 'Bytes'
    ELSE 'String' END;
END
$$;

-- As any_class, which folds away, but with the class of what that calls an Object.
CREATE OR REPLACE FUNCTION plruby.any_family(value anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.any_class(value) = 'Object'
    THEN plruby.type_class(pg_catalog.pg_typeof(value)) ELSE plruby.any_class(value) END
$$;

-- As any_class, for a method that the text of such a value would answer otherwise than it does.
CREATE OR REPLACE FUNCTION plruby.any_kind(value anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.any_class(value) <> 'Object' THEN plruby.any_class(value)
    WHEN plruby.any_family(value) = 'String' THEN 'String' ELSE 'JSON' END
$$;

-- Active Record reads an empty range as nil.
CREATE OR REPLACE FUNCTION plruby.any_nil(value anyelement) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT value IS NOT DISTINCT FROM NULL OR CASE
    WHEN plruby.any_class(value) <> 'Object' THEN false
    WHEN pg_catalog.concat(value) = 'empty' THEN plruby.any_family(value) = 'Range' ELSE false END
$$;

CREATE OR REPLACE FUNCTION plruby.any_needs_type(value anyelement) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = '0A000',
    MESSAGE = 'this call on a value of type ' || pg_catalog.pg_typeof(value) || ' needs that type at CREATE',
    HINT = 'State it in a line of its own, as in: NEW #:: orders';
END
$$;

-- JSON of the value's size.
CREATE OR REPLACE FUNCTION plruby.any_sized(value anyelement) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN plruby.any_class(value) <> 'Object' OR plruby.any_family(value) = 'Hash' THEN plruby.any_json(value)
    WHEN plruby.any_family(value) = 'Bytes' THEN pg_catalog.to_jsonb(
      pg_catalog.repeat(' ', pg_catalog.length(plruby.printed(value)) / 2 - 1))
    ELSE plruby.any_needs_type(value) END
$$;

CREATE OR REPLACE FUNCTION plruby.any_bytes(bytea) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_bytes(anyelement) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT pg_catalog.convert_to(plruby.any_text($1), 'UTF8') $$;

-- The text from which an assignment to `model` gets the String back.
CREATE OR REPLACE FUNCTION plruby.any_spelled(value text, model anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.pg_typeof(CASE WHEN false THEN model END) = 'pg_catalog.bytea'::pg_catalog.regtype
    THEN E'\\x' || pg_catalog.encode(pg_catalog.convert_to(value, 'UTF8'), 'hex') ELSE value END
$$;

-- Bytes where a String is wanted, which they are like only if they are ASCII.
CREATE OR REPLACE FUNCTION plruby.bytes_as_text(bytes bytea) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
BEGIN
  IF pg_catalog.encode(bytes, 'hex') COLLATE "C" !~ '^(?:0[1-9a-f]|[1-7].)*$' THEN
    RAISE EXCEPTION USING ERRCODE = '0A000', MESSAGE = 'these bytes are not ASCII text',
      HINT = 'Use force_encoding("UTF-8"), unpack1("H*") or Base64.strict_encode64.';
  END IF;
  RETURN pg_catalog.replace(pg_catalog.encode(bytes, 'escape') COLLATE "C", E'\\\\', E'\\');
END
$$;

-- One end of a range. A missing one is infinite, where the type has that.
CREATE OR REPLACE FUNCTION plruby.range_end(span anyrange, last boolean) RETURNS anyelement
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 5 AS $$
DECLARE
  bound ALIAS FOR $0;
BEGIN
  IF pg_catalog.isempty(span) THEN
    RETURN plruby.nil_error(bound, CASE WHEN last THEN 'end' ELSE 'begin' END);
  END IF;
  bound := CASE WHEN last THEN pg_catalog.upper(span) ELSE pg_catalog.lower(plruby.range_checked(span)) END;
  IF bound IS NOT NULL THEN
    RETURN bound;
  ELSIF plruby.any_class(plruby.any_value(bound)) = 'Integer' THEN
    RETURN plruby.any_needs_type(span);
  END IF;
  RETURN CASE WHEN last THEN 'infinity' ELSE '-infinity' END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.range_checked(span anyrange) RETURNS anyrange
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN NOT pg_catalog.lower_inc(span) AND pg_catalog.lower(span) IS NOT NULL
    THEN plruby.fail(span, 'ArgumentError', 'a Range cannot exclude its beginning') ELSE span END
$$;

-- NULL for an open end. The optimiser takes `lower` and `upper` for those of text, which never are.
CREATE OR REPLACE FUNCTION plruby.range_low(span anyrange) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.lower(plruby.range_checked(span)) $$;
CREATE OR REPLACE FUNCTION plruby.range_high(span anyrange) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.upper(span) $$;

CREATE OR REPLACE FUNCTION plruby.range_union(spans anyarray, model anycompatible) RETURNS anycompatible
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RETURN CASE WHEN spans IS NOT NULL THEN
    (SELECT COALESCE(pg_catalog.range_agg(span), '{}') FROM pg_catalog.unnest(spans) span) END;
END
$$;

-- Whether a range or a network holds a value.
CREATE OR REPLACE FUNCTION plruby.any_covers(whole anyelement, value anycompatible) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10 AS $$
BEGIN
  IF plruby.any_family(whole) = 'IPAddr' THEN
    RETURN (whole >>= plruby.ip_parse(pg_catalog.concat(value)));
  ELSIF plruby.any_family(whole) <> 'Range' THEN
    RETURN plruby.any_undefined(whole, 'cover?', true);
  ELSIF value IS NULL OR pg_catalog.isempty(plruby.range_checked(whole)) THEN
    RETURN false;
  ELSIF plruby.any_family(value) = 'Range' THEN
    RETURN whole @> value;
  END IF;
  RETURN (pg_catalog.lower_inf(whole)
      OR plruby.any_cmp(plruby.any_value(pg_catalog.lower(whole)), value) <= 0)
    AND (pg_catalog.upper_inf(whole)
      OR plruby.any_cmp(plruby.any_value(pg_catalog.upper(whole)), value) >= (NOT pg_catalog.upper_inc(whole))::integer);
END
$$;

CREATE OR REPLACE FUNCTION plruby.quoted_item(item text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT '"' || pg_catalog.replace(pg_catalog.replace(item COLLATE "C", E'\\', E'\\\\'), '"', E'\\"') || '"'
$$;

-- A range of any type, from the text of its ends. An empty or an infinite end is left open.
CREATE OR REPLACE FUNCTION plruby.range_text(low text, high text, exclusive boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT '[' || CASE WHEN low IN ('', '-Infinity', '-infinity') THEN '' ELSE plruby.quoted_item(low) END
    || ',' || CASE WHEN high IN ('', 'Infinity', 'infinity') THEN '' ELSE plruby.quoted_item(high) END
    || CASE WHEN exclusive THEN ')' ELSE ']' END
$$;

CREATE OR REPLACE FUNCTION plruby.hstore_text(pairs jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 20 AS $$
BEGIN
  RETURN pg_catalog.array_to_string(ARRAY(
    SELECT plruby.quoted_item(p.key) || '=>'
      || CASE WHEN p.value = 'null' THEN 'NULL' ELSE plruby.quoted_item(plruby.json_to_s(p.value)) END
    FROM pg_catalog.jsonb_each(plruby.json_as_hash(pairs)) p), ',');
END
$$;

-- IPAddr.new. The server would also take "10/8", and zeros that Ruby finds ambiguous.
CREATE OR REPLACE FUNCTION plruby.ip_parse(given text) RETURNS inet
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 20 AS $$
DECLARE
  four CONSTANT pg_catalog.text := '^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])(?:[.](?!$)|$)){4}$';
  parts pg_catalog.text[] := pg_catalog.regexp_match(given COLLATE "C", '^(?:[[]([^/]*:[^/]*)[]]|([^/]*))(?:/(.*))?$');
  address pg_catalog.text COLLATE "C" := COALESCE(parts[1], parts[2]);
  mask pg_catalog.text COLLATE "C" := parts[3];
  bits integer := CASE WHEN address ~ four THEN 32 WHEN plruby.str_is_ipv6(address) THEN 128 END;
BEGIN
  IF bits IS NULL THEN
    RETURN plruby.fail(NULL::pg_catalog.inet, 'IPAddr::InvalidAddressError', 'invalid address: ' || given);
  ELSIF bits = 32 AND mask ~ four THEN
    mask := (mask::pg_catalog.inet - '0.0.0.0')::pg_catalog.bit(32)::pg_catalog.text;
    mask := CASE WHEN mask ~ '^1*0*$' THEN pg_catalog.length(pg_catalog.rtrim(mask, '0')) ELSE -1 END;
  END IF;
  RETURN plruby.ip_mask(address::pg_catalog.inet,
    CASE WHEN mask IS NULL THEN bits WHEN mask ~ '^(?:0|[1-9][0-9]{0,2})$' THEN mask::integer ELSE -1 END);
END
$$;

CREATE OR REPLACE FUNCTION plruby.ip_mask(address inet, prefix bigint) RETURNS inet
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 2 AS $$
BEGIN
  IF prefix < 0 OR prefix > 96 * (pg_catalog.family(address) / 6) + 32 THEN
    RETURN plruby.fail(address, 'IPAddr::InvalidPrefixError', 'invalid length');
  END IF;
  RETURN pg_catalog.network(pg_catalog.set_masklen(address, prefix::integer));
END
$$;

-- As any_truthy and any_blank, which know nothing of these types and so can be IMMUTABLE.
CREATE OR REPLACE FUNCTION plruby.any_holds(value anyelement) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT plruby.any_truthy(value) AND NOT plruby.any_nil(value)
$$;

CREATE OR REPLACE FUNCTION plruby.any_lacks(value anyelement) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT plruby.any_blank(value) OR plruby.any_nil(value) OR CASE
    WHEN plruby.any_class(value) <> 'Object' THEN false
    WHEN plruby.printed(value) COLLATE "C" ~ E'^(?:|[{][}]|\\\\x(?:0[9a-d]|20)*)$'
    THEN plruby.any_family(value) IN ('Hash', 'Multirange', 'Bytes') ELSE false END
$$;
