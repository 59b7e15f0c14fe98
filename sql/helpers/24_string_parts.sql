-- Finding, cutting, splitting and padding strings. Positions count characters from 0.

-- A position or a length as the server's functions take it. No string is longer than this.
CREATE OR REPLACE FUNCTION plruby.str_offset(n bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT GREATEST(LEAST(n, 1073741822), -1073741822)::integer
$$;

CREATE OR REPLACE FUNCTION plruby.str_strip(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.btrim(s, E' \t\n\013\f\r')
$$;

CREATE OR REPLACE FUNCTION plruby.str_lstrip(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.ltrim(s, E' \t\n\013\f\r')
$$;

CREATE OR REPLACE FUNCTION plruby.str_rstrip(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.rtrim(s, E' \t\n\013\f\r')
$$;

CREATE OR REPLACE FUNCTION plruby.str_ends_with(s text, suffix text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.right(s, pg_catalog.length(suffix)) COLLATE "C" = suffix
$$;

CREATE OR REPLACE FUNCTION plruby.str_delete_prefix(s text, prefix text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.starts_with(s COLLATE "C", prefix)
    THEN pg_catalog.substr(s, pg_catalog.length(prefix) + 1) ELSE s END
$$;

CREATE OR REPLACE FUNCTION plruby.str_delete_suffix(s text, suffix text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.octet_length(suffix) > 0 AND plruby.str_ends_with(s, suffix)
    THEN pg_catalog.left(s, -pg_catalog.length(suffix)) ELSE s END
$$;

CREATE OR REPLACE FUNCTION plruby.str_chop(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.left(s, CASE WHEN plruby.str_ends_with(s, E'\r\n') THEN -2 ELSE -1 END)
$$;

CREATE OR REPLACE FUNCTION plruby.str_chomp(s text, suffix text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE suffix COLLATE "C"
    WHEN E'\n' THEN CASE WHEN pg_catalog.ascii(pg_catalog.right(s, 1)) IN (10, 13)
      THEN plruby.str_chop(s) ELSE s END
    WHEN '' THEN pg_catalog.regexp_replace(s COLLATE "C", E'(?:\r?\n)+$', '')
    ELSE plruby.str_delete_suffix(s, suffix)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_at(s text, i bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT NULLIF(pg_catalog.substr(s COLLATE "C",
    plruby.str_offset(i) + CASE WHEN i < 0 THEN pg_catalog.length(s) + 1 ELSE 1 END, 1), '')
$$;

-- Every branch reads every argument, since each may hold its check for nil.
CREATE OR REPLACE FUNCTION plruby.str_slice(s text, i bigint, n bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN n < 0 THEN NULLIF(pg_catalog.left(s COLLATE "C", (i & 0)::integer), '')
    WHEN i = 0 THEN pg_catalog.left(s, plruby.str_offset(n))
    WHEN pg_catalog.abs(plruby.str_offset(i)) > pg_catalog.length(s) THEN NULL
    WHEN i > 0 THEN pg_catalog.substr(s, plruby.str_offset(i) + 1,
      plruby.str_offset(GREATEST(n, 0)))
    ELSE pg_catalog.left(pg_catalog.right(s, -plruby.str_offset(i)), plruby.str_offset(n))
  END
$$;

-- s[low..high], where a NULL leaves that end open.
CREATE OR REPLACE FUNCTION plruby.str_range(s text, low bigint, high bigint, exclusive boolean)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN low <> 0 AND pg_catalog.abs(plruby.str_offset(low)) > pg_catalog.length(s) THEN NULL
    ELSE pg_catalog.substr(
      CASE WHEN high IS NULL OR high = -1 AND NOT exclusive THEN s
           ELSE pg_catalog.left(s, plruby.str_offset(high) + (NOT exclusive)::integer) END,
      plruby.str_offset(COALESCE(low, 0))
        + CASE WHEN low < 0 THEN pg_catalog.length(s) + 1 ELSE 1 END)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_byteslice(s text, i bigint, n bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bytes pg_catalog.bytea := pg_catalog.convert_to(s, 'UTF8');
  start integer := plruby.str_offset(i) + CASE WHEN i < 0 THEN pg_catalog.length(bytes) ELSE 0 END;
BEGIN
  IF n < 0 OR start NOT BETWEEN 0 AND pg_catalog.length(bytes) THEN
    RETURN NULL;
  END IF;
  RETURN plruby.str_from_utf8(pg_catalog.substr(bytes, start + 1, plruby.str_offset(n)));
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_getbyte(s text, i bigint) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bytes pg_catalog.bytea := pg_catalog.convert_to(s, 'UTF8');
  place integer := plruby.str_offset(i) + CASE WHEN i < 0 THEN pg_catalog.length(bytes) ELSE 0 END;
BEGIN
  RETURN CASE WHEN place >= 0 AND place < pg_catalog.length(bytes)
    THEN pg_catalog.get_byte(bytes, place) END;
END
$$;

-- The string after s[i, n] = part.
CREATE OR REPLACE FUNCTION plruby.str_splice(s text, i bigint, n bigint, part text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  start integer := plruby.str_offset(i) + CASE WHEN i < 0 THEN pg_catalog.length(s) ELSE 0 END;
BEGIN
  IF n < 0 THEN
    RETURN plruby.fail(s, 'IndexError', 'negative length ' || n);
  ELSIF start NOT BETWEEN 0 AND pg_catalog.length(s) THEN
    RETURN plruby.fail(s, 'IndexError', 'index ' || i || ' out of string');
  END IF;
  RETURN pg_catalog.left(s, start) || part
    || pg_catalog.substr(s, start + plruby.str_offset(n) + 1);
END
$$;

-- The string after s[low..high] = part.
CREATE OR REPLACE FUNCTION plruby.str_splice_range(
  s text, low bigint, high bigint, exclusive boolean, part text
) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  old pg_catalog.text := plruby.str_range(s, low, high, exclusive);
BEGIN
  IF old IS NULL THEN
    RETURN plruby.fail(s, 'RangeError',
      pg_catalog.concat(low, CASE WHEN exclusive THEN '...' ELSE '..' END, high, ' out of range'));
  END IF;
  RETURN plruby.str_splice(s, COALESCE(low, 0), pg_catalog.length(old), part);
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_index(s text, part text, start bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN start = 0 THEN NULLIF(pg_catalog.strpos(s COLLATE "C", part), 0) - 1
    ELSE NULLIF(pg_catalog.strpos(plruby.str_range(s, start, NULL, false) COLLATE "C", part), 0)
      + plruby.str_offset(start) + CASE WHEN start < 0 THEN pg_catalog.length(s) - 1 ELSE -1 END
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_rindex(s text, part text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.length(s) - pg_catalog.length(part) + 1
    - NULLIF(pg_catalog.strpos(pg_catalog.reverse(s) COLLATE "C", pg_catalog.reverse(part)), 0)
$$;

CREATE OR REPLACE FUNCTION plruby.str_rindex_from(s text, part text, start bigint) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  place integer := plruby.str_offset(start) + CASE WHEN start < 0 THEN pg_catalog.length(s)
    ELSE 0 END;
  head pg_catalog.text := pg_catalog.left(s, place + pg_catalog.length(part));
BEGIN
  RETURN CASE WHEN place >= 0 THEN plruby.str_rindex(head, part) END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_partition(s text, separator text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  place integer := plruby.str_index(s, separator, 0);
BEGIN
  RETURN CASE WHEN place IS NULL THEN ARRAY[s, '', ''] ELSE ARRAY[pg_catalog.left(s, place),
    separator, pg_catalog.substr(s, place + pg_catalog.length(separator) + 1)] END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_rpartition(s text, separator text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  place integer := plruby.str_rindex(s, separator);
BEGIN
  RETURN CASE WHEN place IS NULL THEN ARRAY['', '', s] ELSE ARRAY[pg_catalog.left(s, place),
    separator, pg_catalog.substr(s, place + pg_catalog.length(separator) + 1)] END;
END
$$;

-- Five calls of replace() take less time than one of translate() or of a regular expression.
CREATE OR REPLACE FUNCTION plruby.str_words(s text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.array_remove(pg_catalog.string_to_array(
    pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(
      s COLLATE "C", E'\t', ' '), E'\n', ' '), E'\013', ' '), E'\f', ' '), E'\r', ' '), ' '), '')
$$;

CREATE OR REPLACE FUNCTION plruby.str_split_limit(s text, separator text, most bigint)
RETURNS text[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  glue pg_catalog.text COLLATE "C";
  parts pg_catalog.text[] COLLATE "C";
  size integer;
  rest pg_catalog.text COLLATE "C";
BEGIN
  IF most = 2 AND separator COLLATE "C" NOT IN ('', ' ') THEN
    size := pg_catalog.strpos(s COLLATE "C", separator);
    IF size > 0 THEN
      RETURN ARRAY[pg_catalog.left(s, size - 1), pg_catalog.substr(s, size + pg_catalog.length(separator))];
    END IF;
  END IF;
  glue := separator;
  size := most;
  rest := s;
  IF rest = '' THEN
    RETURN '{}';
  ELSIF most = 1 THEN
    RETURN ARRAY[s];
  ELSIF glue = ' ' THEN
    parts := plruby.str_words(s);
    IF most > 0 AND pg_catalog.cardinality(parts) >= most THEN
      FOR i IN 1 .. size - 1 LOOP
        rest := pg_catalog.substr(plruby.str_lstrip(rest), pg_catalog.length(parts[i]) + 1);
      END LOOP;
      RETURN parts[:size - 1] || plruby.str_lstrip(rest);
    END IF;
    RETURN CASE WHEN most <> 0 AND rest <> plruby.str_rstrip(rest)
      THEN pg_catalog.array_append(parts, '') ELSE parts END;
  END IF;
  parts := CASE WHEN glue = '' THEN pg_catalog.array_append(plruby.str_chars(s), '')
                ELSE pg_catalog.string_to_array(rest, glue) END;
  IF most = 0 THEN
    size := pg_catalog.cardinality(parts);
    WHILE parts[size] = '' LOOP
      size := size - 1;
    END LOOP;
    RETURN parts[:size];
  ELSIF most > 0 AND pg_catalog.cardinality(parts) > most THEN
    RETURN parts[:size - 1] || pg_catalog.array_to_string(parts[size:], glue);
  END IF;
  RETURN parts;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_split(s text, separator text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN COALESCE(separator, ' ') COLLATE "C" = ' ' THEN plruby.str_words(s)
    WHEN plruby.str_ends_with(s, separator) THEN plruby.str_split_limit(s, separator, 0)
    ELSE pg_catalog.string_to_array(s COLLATE "C", separator)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_join(items text[], separator text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.array_to_string(items, separator, '')
$$;

CREATE OR REPLACE FUNCTION plruby.str_lines(s text, separator text, chomp boolean) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  ending pg_catalog.text COLLATE "C" := separator;
  lines pg_catalog.text[] COLLATE "C" :=
    pg_catalog.string_to_array(CASE WHEN chomp AND ending = E'\n'
    THEN pg_catalog.replace(s COLLATE "C", E'\r\n', E'\n') ELSE s END, ending);
  size integer := pg_catalog.cardinality(lines);
BEGIN
  IF ending = '' THEN
    RETURN plruby.fail(lines, 'NotImplementedError', 'reading by paragraph is not supported');
  ELSIF NOT chomp THEN
    FOR i IN 1 .. size - 1 LOOP
      lines[i] := lines[i] || ending;
    END LOOP;
  END IF;
  RETURN CASE WHEN lines[size] = '' THEN lines[:size - 1] ELSE lines END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_repeat(s text, n bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN n < 0
    THEN plruby.fail(s || n::pg_catalog.text, 'ArgumentError', 'negative argument')
              ELSE pg_catalog.repeat(s, plruby.str_offset(n)) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_ljust(s text, width bigint, pad text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.octet_length(pad) = 0
      THEN plruby.fail(s || pad, 'ArgumentError', 'zero width padding')
    ELSE pg_catalog.rpad(s, GREATEST(plruby.str_offset(width), pg_catalog.length(s)), pad)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_rjust(s text, width bigint, pad text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.octet_length(pad) = 0
      THEN plruby.fail(s || pad, 'ArgumentError', 'zero width padding')
    ELSE pg_catalog.lpad(s, GREATEST(plruby.str_offset(width), pg_catalog.length(s)), pad)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_center(s text, width bigint, pad text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.rpad(
    plruby.str_rjust(s, (plruby.str_offset(width) + pg_catalog.length(s)) / 2, pad),
    GREATEST(plruby.str_offset(width), pg_catalog.length(s)), pad)
$$;

-- Unicode's rules, but for the Hangul jamo, the prefixed signs and the invisible controls.
CREATE OR REPLACE FUNCTION plruby.str_grapheme_clusters(s text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  clusters pg_catalog.text[] := '{}';
  size integer := 0;
  ch pg_catalog.text;
  code integer;
  before integer := 10;
  in_pictograph boolean := false;
  half_flag boolean := false;
BEGIN
  FOREACH ch IN ARRAY plruby.str_chars(s) LOOP
    code := plruby.str_code(ch);
    IF code > 127 AND plruby.str_code_is_rare_in_cluster(code) THEN
      RETURN plruby.fail(clusters, 'NotImplementedError',
        'cannot tell the grapheme cluster of ' || plruby.str_escaped(ch, true));
    ELSIF before = 13 AND code = 10 OR before >= 32 AND before <> 127 AND (
      plruby.str_code_is_attached(code)
      OR half_flag AND code BETWEEN 127462 AND 127487
      OR in_pictograph AND before = 8205 AND plruby.str_code_is_pictograph(code))
    THEN
      clusters[size] := clusters[size] || ch;
      in_pictograph := in_pictograph AND (before <> 8205 OR plruby.str_code_is_pictograph(code));
      half_flag := false;
    ELSE
      size := size + 1;
      clusters[size] := ch;
      in_pictograph := plruby.str_code_is_pictograph(code);
      half_flag := code BETWEEN 127462 AND 127487;
    END IF;
    before := code;
  END LOOP;
  RETURN clusters;
END
$$;
