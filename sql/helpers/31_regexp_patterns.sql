-- Building patterns for the server's engine, and the parts of them that come at run time.

CREATE OR REPLACE FUNCTION plruby.re_char(code integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN code < 65536 THEN E'\\u' || pg_catalog.lpad(pg_catalog.to_hex(code), 4, '0')
    ELSE E'\\U' || pg_catalog.lpad(pg_catalog.to_hex(code), 8, '0') END
$$;

-- The inside of a bracket that matches a set.
CREATE OR REPLACE FUNCTION plruby.re_class(bounds integer[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  ranges pg_catalog.text[] := '{}';
BEGIN
  FOR i IN 1 .. pg_catalog.cardinality(bounds) BY 2 LOOP
    ranges := pg_catalog.array_append(ranges, plruby.re_char(bounds[i])
      || CASE WHEN bounds[i + 1] > bounds[i] + 1 THEN '-' || plruby.re_char(bounds[i + 1] - 1) ELSE '' END);
  END LOOP;
  RETURN pg_catalog.array_to_string(ranges, '');
END
$$;

-- The character that starts at this offset of some UTF-8.
CREATE OR REPLACE FUNCTION plruby.re_code(bytes bytea, at integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.get_byte(bytes, at) < 128 THEN pg_catalog.get_byte(bytes, at)
    WHEN pg_catalog.get_byte(bytes, at) < 224
      THEN pg_catalog.get_byte(bytes, at) * 64 + pg_catalog.get_byte(bytes, at + 1) - 12416
    WHEN pg_catalog.get_byte(bytes, at) < 240
      THEN pg_catalog.get_byte(bytes, at) * 4096 + pg_catalog.get_byte(bytes, at + 1) * 64
        + pg_catalog.get_byte(bytes, at + 2) - 925824
    ELSE pg_catalog.get_byte(bytes, at) * 262144 + pg_catalog.get_byte(bytes, at + 1) * 4096
      + pg_catalog.get_byte(bytes, at + 2) * 64 + pg_catalog.get_byte(bytes, at + 3) - 63447168
  END
$$;

-- The number of bytes that a character takes in UTF-8.
CREATE OR REPLACE FUNCTION plruby.re_width(code integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN code < 128 THEN 1 WHEN code < 2048 THEN 2 WHEN code < 65536 THEN 3 ELSE 4 END
$$;

-- A character and its other cases.
CREATE OR REPLACE FUNCTION plruby.re_cases(code integer) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  cases integer[] := ARRAY[code];
  at integer := pg_catalog.width_bucket(code, plruby.re_cased());
BEGIN
  IF (plruby.re_cased())[at] = code THEN
    WHILE (plruby.re_next_case())[at] <> code LOOP
      cases := cases || (plruby.re_next_case())[at];
      at := pg_catalog.width_bucket((plruby.re_next_case())[at], plruby.re_cased());
    END LOOP;
  END IF;
  RETURN cases;
END
$$;

-- Regexp.escape.
CREATE OR REPLACE FUNCTION plruby.re_escape(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(
    pg_catalog.regexp_replace(s COLLATE "C", E'[][{}()|*.\\\\?+^$# -]', E'\\\\\\&', 'g'),
    E'\t', E'\\t'), E'\n', E'\\n'), E'\r', E'\\r'), E'\f', E'\\f'), E'\013', E'\\v')
$$;

-- Pattern source with its slashes escaped.
CREATE OR REPLACE FUNCTION plruby.re_slashed(source text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_replace(source COLLATE "C", E'(?<!\\\\)((?:\\\\\\\\)*)/', E'\\1\\\\/', 'g')
$$;

-- The source of Regexp.union.
CREATE OR REPLACE FUNCTION plruby.re_union(words text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  escaped pg_catalog.text[] := '{}';
  word pg_catalog.text;
BEGIN
  FOREACH word IN ARRAY words LOOP
    IF word IS NULL THEN
      RAISE EXCEPTION USING ERRCODE = 'RB001', MESSAGE = 'no implicit conversion of nil into String';
    END IF;
    escaped := pg_catalog.array_append(escaped, plruby.re_escape(word));
  END LOOP;
  RETURN CASE WHEN pg_catalog.cardinality(escaped) = 0 THEN '(?!)' ELSE pg_catalog.array_to_string(escaped, '|') END;
END
$$;

-- The alternatives in a piece of pattern source, which must be plain or escaped text.
-- `alone` allows several; `spaced` is the x flag.
CREATE OR REPLACE FUNCTION plruby.re_words(source text, alone boolean, spaced boolean) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  words pg_catalog.text[] := '{}';
  chars pg_catalog.text[] := '{}';
  escaped boolean := false;
  c pg_catalog.text COLLATE "C";
BEGIN
  IF source COLLATE "C" !~ E'[][{}()|*.\\\\?+^$#\\s]' THEN
    RETURN ARRAY[source];
  ELSIF source COLLATE "C" = '(?!)' THEN
    RETURN words;
  END IF;
  FOREACH c IN ARRAY pg_catalog.string_to_array(source COLLATE "C", NULL) LOOP
    IF escaped THEN
      EXIT WHEN c ~ '[0-9A-Za-z]' AND c !~ '[tnrfv]';
      chars := pg_catalog.array_append(chars, pg_catalog.translate(c, 'tnrfv', E'\t\n\r\f\013'));
      escaped := false;
    ELSIF c = E'\\' THEN
      escaped := true;
    ELSIF c = '|' AND alone THEN
      words := pg_catalog.array_append(words, pg_catalog.array_to_string(chars, ''));
      chars := '{}';
    ELSIF pg_catalog.strpos('[{()|*.?+^$', c) > 0 OR (spaced AND c = '#') THEN
      escaped := true;
      EXIT;
    ELSIF NOT spaced OR pg_catalog.strpos(E' \t\n\r\f', c) = 0 THEN
      chars := pg_catalog.array_append(chars, c);
    END IF;
  END LOOP;
  IF escaped THEN
    RAISE EXCEPTION USING ERRCODE = '0A000',
      MESSAGE = 'a regexp with syntax from a run-time value can only tell whether it matches: ' || source,
      HINT = 'Use match?, pass the text through Regexp.escape, or write the pattern as a literal.';
  END IF;
  RETURN pg_catalog.array_append(words, pg_catalog.array_to_string(chars, ''));
END
$$;

-- The ligatures that the i flag matches with the two ASCII letters at this offset.
CREATE OR REPLACE FUNCTION plruby.re_ligatures(bytes bytea, at integer) RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE pg_catalog.lower(pg_catalog.encode(pg_catalog.substr(bytes, at + 1, 2), 'escape') COLLATE "C")
    WHEN 'ss' THEN '{223,7838}' WHEN 'st' THEN '{64261,64262}'
    WHEN 'ff' THEN '{64256}' WHEN 'fi' THEN '{64257}' WHEN 'fl' THEN '{64258}'
  END::integer[]
$$;

-- A word's UTF-8, with those ligatures spelled out if `fold`.
CREATE OR REPLACE FUNCTION plruby.re_spelled(word text, fold boolean) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  hex pg_catalog.text COLLATE "C";
BEGIN
  IF NOT fold OR pg_catalog.octet_length(pg_catalog.convert_to(word, 'UTF8')) = pg_catalog.length(word) THEN
    RETURN pg_catalog.convert_to(word, 'UTF8');
  END IF;
  hex := pg_catalog.regexp_replace(pg_catalog.encode(pg_catalog.convert_to(word, 'UTF8'), 'hex'), '..', E' \\&', 'g');
  hex := pg_catalog.regexp_replace(hex, ' c3 9f| e1 ba 9e', ' 73 73', 'g');
  hex := pg_catalog.regexp_replace(hex, ' ef ac 8[56]', ' 73 74', 'g');
  hex := pg_catalog.replace(hex, ' ef ac 80', ' 66 66');
  hex := pg_catalog.replace(hex, ' ef ac 81', ' 66 69');
  RETURN pg_catalog.decode(pg_catalog.replace(hex, ' ef ac 82', ' 66 6c'), 'hex');
END
$$;

-- The server's pattern for any of some words; in any case if `fold`.
CREATE OR REPLACE FUNCTION plruby.re_quote(words text[], fold boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  parts pg_catalog.text[] := '{}';
  word pg_catalog.text;
  bytes pg_catalog.bytea;
  at integer;
  code integer;
  ligatures integer[];
  closing integer;
BEGIN
  FOREACH word IN ARRAY words LOOP
    parts := pg_catalog.array_append(parts, '|');
    IF NOT fold THEN
      parts := pg_catalog.array_append(parts,
        pg_catalog.regexp_replace(word COLLATE "C", E'[][{}()|*.\\\\?+^$]', E'\\\\\\&', 'g'));
      CONTINUE;
    END IF;
    bytes := plruby.re_spelled(word, true);
    at := 0;
    closing := -1;
    WHILE at < pg_catalog.length(bytes) LOOP
      IF at > closing THEN
        ligatures := plruby.re_ligatures(bytes, at);
        IF ligatures IS NOT NULL THEN
          closing := at + 1;
          parts := pg_catalog.array_append(parts,
            '(?:[' || plruby.re_char(ligatures[1]) || COALESCE(plruby.re_char(ligatures[2]), '') || ']|');
        END IF;
      END IF;
      parts := pg_catalog.array_append(parts, '[');
      FOREACH code IN ARRAY plruby.re_cases(plruby.re_code(bytes, at)) LOOP
        parts := pg_catalog.array_append(parts, plruby.re_char(code));
      END LOOP;
      parts := pg_catalog.array_append(parts, CASE WHEN at = closing THEN '])' ELSE ']' END);
      at := at + plruby.re_width(plruby.re_code(bytes, at));
    END LOOP;
  END LOOP;
  RETURN CASE WHEN pg_catalog.cardinality(parts) = 0 THEN '(?!.).'
    ELSE '(?:' || pg_catalog.array_to_string(parts[2:], '') || ')' END;
END
$$;
