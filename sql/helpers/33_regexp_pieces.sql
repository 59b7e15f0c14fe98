-- Methods over a text's pieces: for each match, the text before it, the match and its groups; then
-- the rest. `groups` is how many groups each match has among them.

-- A text that does not occur in `s` and cannot overlap itself.
CREATE OR REPLACE FUNCTION plruby.re_marker(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.strpos(s COLLATE "C", E'\001') = 0 THEN E'\001'
    ELSE E'\001' || pg_catalog.encode(pg_catalog.sha256(pg_catalog.decode(
      pg_catalog.replace(s COLLATE "C", E'\\', E'\\\\'), 'escape')), 'hex') END
$$;

-- The server's own three, under names that can have C bodies.
CREATE OR REPLACE FUNCTION plruby.re_fields(s text, pattern text) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_split_to_array(s COLLATE "C", pattern)
$$;

CREATE OR REPLACE FUNCTION plruby.re_sub(s text, pattern text, replacement text, flags text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_replace(s COLLATE "C", pattern, replacement, flags)
$$;

CREATE OR REPLACE FUNCTION plruby.re_captures(s text, pattern text) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_match(s COLLATE "C", pattern)
$$;

-- By the server's engine, without groups. `flags` is 'g' for every match, '' for the first.
CREATE OR REPLACE FUNCTION plruby.re_pieces(s text, pattern text, flags text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  marker CONSTANT pg_catalog.text COLLATE "C" := plruby.re_marker(s);
  marked CONSTANT pg_catalog.text COLLATE "C" :=
    pg_catalog.regexp_replace(s COLLATE "C", pattern, marker || E'\\&' || marker, flags);
BEGIN
  RETURN CASE WHEN marked = '' THEN '{""}' ELSE pg_catalog.string_to_array(marked, marker) END;
END
$$;

-- By the server's engine, with the groups that the pattern has.
CREATE OR REPLACE FUNCTION plruby.re_group_pieces(s text, pattern text, flags text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  plain pg_catalog.text[] := plruby.re_pieces(s, pattern, flags);
  pieces pg_catalog.text[] := '{}';
  captures pg_catalog.text[];
  capture pg_catalog.text;
  at integer := 1;
BEGIN
  IF pg_catalog.cardinality(plain) = 1 THEN
    RETURN plain;
  ELSIF pg_catalog.cardinality(plain) = 3 THEN
    RETURN plain[1:2] || pg_catalog.regexp_match(s COLLATE "C", pattern) || plain[3:3];
  END IF;
  FOR captures IN SELECT pg_catalog.regexp_matches($1 COLLATE "C", $2, 'g') LOOP
    pieces := pg_catalog.array_append(pieces, plain[at]);
    pieces := pg_catalog.array_append(pieces, plain[at + 1]);
    FOREACH capture IN ARRAY captures LOOP
      pieces := pg_catalog.array_append(pieces, capture);
    END LOOP;
    at := at + 2;
  END LOOP;
  RETURN pg_catalog.array_append(pieces, plain[at]);
END
$$;

-- The index of the server's first match.
CREATE OR REPLACE FUNCTION plruby.re_index(s text, pattern text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  marker CONSTANT pg_catalog.text COLLATE "C" := plruby.re_marker(s);
BEGIN
  RETURN NULLIF(pg_catalog.strpos(pg_catalog.regexp_replace(s COLLATE "C", pattern, marker), marker), 0) - 1;
END
$$;

-- The last match and its groups, or NULL.
CREATE OR REPLACE FUNCTION plruby.re_last(pieces text[], groups integer) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN CASE WHEN pg_catalog.cardinality(pieces) > 1
    THEN pieces[pg_catalog.cardinality(pieces) - groups - 1 : pg_catalog.cardinality(pieces) - 1] END;
END
$$;

-- The match at this subscript, or for 0 the last, and its groups. They come after three more items:
-- all the text before it, all the text after it, and its part of `starts`. NULL for no match.
CREATE OR REPLACE FUNCTION plruby.re_located(pieces text[], groups integer, subscript integer, starts integer[])
RETURNS text[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  at CONSTANT integer := COALESCE(NULLIF(subscript, 0), pg_catalog.cardinality(pieces) - groups - 1);
  before pg_catalog.text[] := ARRAY[pieces[1]];
  after pg_catalog.text[] := '{}';
  first CONSTANT integer := (at - 2) / (groups + 2) * (groups + 1) + 1;
BEGIN
  IF (at BETWEEN 2 AND pg_catalog.cardinality(pieces)) IS NOT TRUE THEN
    RETURN NULL;
  END IF;
  FOR i IN 2 .. pg_catalog.cardinality(pieces) BY groups + 2 LOOP
    IF i < at THEN
      before := pg_catalog.array_append(before, pieces[i] || pieces[i + groups + 1]);
    ELSE
      after := pg_catalog.array_append(after, CASE WHEN i > at THEN pieces[i] ELSE '' END || pieces[i + groups + 1]);
    END IF;
  END LOOP;
  RETURN ARRAY[pg_catalog.array_to_string(before, ''), pg_catalog.array_to_string(after, ''),
    starts[first : first + groups]::pg_catalog.text] || pieces[at : at + groups];
END
$$;

-- Group `number` of every match; 0 is the match.
CREATE OR REPLACE FUNCTION plruby.re_column(pieces text[], groups integer, number integer) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  texts pg_catalog.text[] := '{}';
BEGIN
  FOR i IN 2 + number .. pg_catalog.cardinality(pieces) - 1 BY groups + 2 LOOP
    texts := pg_catalog.array_append(texts, pieces[i]);
  END LOOP;
  RETURN texts;
END
$$;

-- The last group of this name that took part in a match, or else the last of this name.
-- `captures` starts with the whole match.
CREATE OR REPLACE FUNCTION plruby.re_number(captures text[], names text[], name text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  number integer;
BEGIN
  FOR i IN REVERSE pg_catalog.cardinality(names) .. 1 LOOP
    CONTINUE WHEN names[i] COLLATE "C" <> name OR name COLLATE "C" = '';
    IF captures[i + 1] IS NOT NULL THEN
      RETURN i;
    END IF;
    number := COALESCE(number, i);
  END LOOP;
  IF number IS NULL THEN
    RAISE EXCEPTION USING ERRCODE = 'RB002', MESSAGE = 'undefined group name reference: ' || name;
  END IF;
  RETURN number;
END
$$;

-- sub and gsub with a replacement that may hold backslashes. `names` has one for each group.
CREATE OR REPLACE FUNCTION plruby.re_replace(pieces text[], names text[], replacement text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  groups CONSTANT integer := pg_catalog.cardinality(names);
  named CONSTANT boolean := groups > 0 AND names[1] COLLATE "C" <> '';
  tokens pg_catalog.text[] := plruby.re_pieces(replacement, E'\\\\(?:k<[^>]*>?|.)', 'g');
  token pg_catalog.text COLLATE "C";
  result pg_catalog.text[] := '{}';
  captures pg_catalog.text[];
  subject pg_catalog.text;
  done integer := 0;
BEGIN
  IF replacement COLLATE "C" ~ E'\\\\[`'']' THEN
    FOR i IN 1 .. pg_catalog.cardinality(pieces) BY groups + 2 LOOP
      result := pg_catalog.array_append(result, pg_catalog.concat(pieces[i], pieces[i + 1]));
    END LOOP;
    subject := pg_catalog.array_to_string(result, '');
    result := '{}';
  END IF;
  FOR i IN 1 .. pg_catalog.cardinality(pieces) - 1 BY groups + 2 LOOP
    result := pg_catalog.array_append(result, pieces[i]);
    result := pg_catalog.array_append(result, tokens[1]);
    CONTINUE WHEN pg_catalog.cardinality(tokens) = 1;
    FOR n IN 1 .. groups + 1 LOOP
      captures[n] := pieces[i + n];
    END LOOP;
    done := done + pg_catalog.length(pieces[i]) + pg_catalog.length(pieces[i + 1]);
    FOR t IN 2 .. pg_catalog.cardinality(tokens) BY 2 LOOP
      token := pg_catalog.substr(tokens[t], 2);
      result := pg_catalog.array_append(result, CASE
        WHEN token IN ('0', '&') THEN captures[1]
        WHEN token BETWEEN '1' AND '9' THEN CASE WHEN NOT named THEN captures[token::integer + 1] END
        WHEN token = E'\\' THEN token
        WHEN token = '`' THEN pg_catalog.left(subject, done - pg_catalog.length(captures[1]))
        WHEN token = '''' THEN pg_catalog.substr(subject, done + 1)
        WHEN token = '+' THEN (pg_catalog.array_remove(captures[2:], NULL))[
          pg_catalog.cardinality(pg_catalog.array_remove(captures[2:], NULL))]
        WHEN token LIKE 'k<%>'
          THEN captures[plruby.re_number(captures, names, pg_catalog.substr(token, 3, pg_catalog.length(token) - 3)) + 1]
        WHEN token LIKE 'k<%' THEN plruby.fail(token, 'RuntimeError', 'invalid group name reference format')
        ELSE tokens[t] END);
      result := pg_catalog.array_append(result, tokens[t + 1]);
    END LOOP;
  END LOOP;
  RETURN pg_catalog.array_to_string(result, '') || pieces[pg_catalog.cardinality(pieces)];
END
$$;

CREATE OR REPLACE FUNCTION plruby.re_trim(fields text[]) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  last integer := pg_catalog.cardinality(fields);
BEGIN
  WHILE pg_catalog.octet_length(fields[last]) = 0 LOOP
    last := last - 1;
  END LOOP;
  RETURN CASE WHEN last = pg_catalog.cardinality(fields) THEN fields ELSE fields[1:last] END;
END
$$;

-- String#split. `most` is its limit.
CREATE OR REPLACE FUNCTION plruby.re_split(pieces text[], groups integer, most bigint) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  size CONSTANT integer := pg_catalog.cardinality(pieces);
  fields pg_catalog.text[] := '{}';
  rest pg_catalog.text[] := '{}';
  taken bigint := 1;
  empty boolean := pg_catalog.octet_length(pieces[size]) = 0;
BEGIN
  FOR i IN 1 .. size - 1 BY groups + 2 LOOP
    CONTINUE WHEN pg_catalog.octet_length(pieces[i]) + pg_catalog.octet_length(pieces[i + 1]) = 0;
    empty := false;
    IF taken = most THEN
      rest := pg_catalog.array_append(rest, pieces[i] || pieces[i + 1]);
      CONTINUE;
    END IF;
    fields := pg_catalog.array_append(fields, pieces[i]);
    FOR n IN i + 2 .. i + groups + 1 LOOP
      CONTINUE WHEN pieces[n] IS NULL;
      fields := pg_catalog.array_append(fields, pieces[n]);
    END LOOP;
    taken := taken + 1;
  END LOOP;
  IF NOT empty THEN
    fields := pg_catalog.array_append(fields, pg_catalog.array_to_string(rest, '') || pieces[size]);
  END IF;
  RETURN CASE WHEN most = 0 THEN plruby.re_trim(fields) ELSE fields END;
END
$$;
