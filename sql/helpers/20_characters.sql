-- Characters and code points, in a database of any encoding.
--
-- A String is its text in UTF-8. SQL_ASCII has no characters past ASCII, only bytes, so what works
-- by character raises on them there.

-- The planner reduces this to a constant, so the tests of it cost nothing.
CREATE OR REPLACE FUNCTION plruby.str_is_unicode() RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.getdatabaseencoding() = 'UTF8'
$$;

CREATE OR REPLACE FUNCTION plruby.str_ascii_only(s text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_is_unicode() THEN pg_catalog.octet_length(s) = pg_catalog.length(s)
              ELSE s COLLATE "C" !~ E'[^\\x01-\\x7f]' END
$$;

-- The string itself, if the server can tell its characters apart.
CREATE OR REPLACE FUNCTION plruby.str_decoded(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF pg_catalog.getdatabaseencoding() = 'SQL_ASCII' AND NOT plruby.str_ascii_only(s) THEN
    RAISE EXCEPTION USING ERRCODE = '22021',
      MESSAGE = 'a SQL_ASCII database cannot count the characters of text that is not ASCII',
      HINT = 'Use a database whose encoding is UTF8.';
  END IF;
  RETURN s;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_from_utf8(bytes bytea) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN pg_catalog.convert_from(bytes, 'UTF8');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_converted_ord(s text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bytes pg_catalog.bytea :=
    pg_catalog.convert_to(pg_catalog.left(plruby.str_decoded(s), 1), 'UTF8');
  size integer := pg_catalog.length(bytes);
  code integer := pg_catalog.get_byte(bytes, 0) & CASE size WHEN 1 THEN 127 ELSE 127 >> size END;
BEGIN
  FOR i IN 1 .. size - 1 LOOP
    code := code * 64 + (pg_catalog.get_byte(bytes, i) & 63);
  END LOOP;
  RETURN code;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_converted_chr(code integer) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.str_from_utf8(pg_catalog.decode(CASE
    WHEN code < 128 THEN pg_catalog.lpad(pg_catalog.to_hex(code), 2, '0')
    WHEN code < 2048 THEN pg_catalog.to_hex(192 + code / 64)
    WHEN code < 65536
      THEN pg_catalog.to_hex(224 + code / 4096) || pg_catalog.to_hex(128 + code / 64 % 64)
    ELSE pg_catalog.to_hex(240 + code / 262144) || pg_catalog.to_hex(128 + code / 4096 % 64)
      || pg_catalog.to_hex(128 + code / 64 % 64)
  END || CASE WHEN code < 128 THEN '' ELSE pg_catalog.to_hex(128 + code % 64) END, 'hex'));
END
$$;

-- The code point of the first character of a string that has one.
CREATE OR REPLACE FUNCTION plruby.str_code(s text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_is_unicode() THEN pg_catalog.ascii(s)
              ELSE plruby.str_converted_ord(s) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_from_code(code integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_is_unicode() THEN pg_catalog.chr(code)
              ELSE plruby.str_converted_chr(code) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_ord(s text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.str_code(CASE WHEN pg_catalog.octet_length(s) > 0 THEN s
    ELSE plruby.fail(s, 'ArgumentError', 'empty string') END)::bigint
$$;

CREATE OR REPLACE FUNCTION plruby.str_chars(s text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.string_to_array(
    CASE WHEN plruby.str_is_unicode() THEN s ELSE plruby.str_decoded(s) END, NULL)
$$;

CREATE OR REPLACE FUNCTION plruby.str_codepoints(s text) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  codes bigint[] := '{}';
  ch pg_catalog.text;
BEGIN
  FOREACH ch IN ARRAY plruby.str_chars(s) LOOP
    codes := pg_catalog.array_append(codes, plruby.str_code(ch)::bigint);
  END LOOP;
  RETURN codes;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_bytes(s text) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bytes pg_catalog.bytea := pg_catalog.convert_to(s, 'UTF8');
  codes bigint[] := '{}';
BEGIN
  FOR i IN 1 .. pg_catalog.length(bytes) LOOP
    codes[i] := pg_catalog.get_byte(bytes, i - 1);
  END LOOP;
  RETURN codes;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_converted_size(s text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN pg_catalog.length(pg_catalog.convert_to(s, 'UTF8'));
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_bytesize(s text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_is_unicode() THEN pg_catalog.octet_length(s)
              ELSE plruby.str_converted_size(s) END
$$;
