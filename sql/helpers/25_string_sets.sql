-- tr, delete, count and squeeze, whose arguments list characters as in "a-z" and "^aeiou"; and
-- succ.
--
-- The planner evaluates the functions of a constant list once, which leaves one built-in call.

CREATE OR REPLACE FUNCTION plruby.str_set_negated(list text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.starts_with(list COLLATE "C", '^') AND pg_catalog.octet_length(list) > 1
$$;

-- The first and the last code point of each range in a list, in turn.
CREATE OR REPLACE FUNCTION plruby.str_set_ranges(list text) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  codes integer[] := plruby.str_codepoints(list);
  ranges integer[] := '{}';
  i integer := 1;
BEGIN
  WHILE i <= pg_catalog.cardinality(codes) LOOP
    IF codes[i] = 92 AND codes[i + 1] IS NOT NULL THEN
      i := i + 1;
    END IF;
    ranges := ranges || codes[i];
    IF codes[i + 1] = 45 AND codes[i + 2] IS NOT NULL THEN
      IF codes[i] > codes[i + 2] THEN
        RETURN plruby.fail(ranges, 'ArgumentError',
          'invalid range "' || pg_catalog.substr(list, i, 3) || '" in string transliteration');
      END IF;
      i := i + 2;
    END IF;
    ranges := ranges || codes[i];
    i := i + 1;
  END LOOP;
  RETURN ranges;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_set_chars(list text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  ranges integer[] := plruby.str_set_ranges(list);
  chars pg_catalog.text[] := '{}';
BEGIN
  IF list COLLATE "C" ~ E'(.)-\\1' THEN
    -- Ruby counts such a range as two places, and at the end of a list goes on to the next
    -- character.
    RETURN plruby.fail(list, 'ArgumentError', 'a range of one character in "' || list || '"');
  END IF;
  FOR i IN 1 .. pg_catalog.cardinality(ranges) BY 2 LOOP
    FOR code IN ranges[i] .. ranges[i + 1] LOOP
      CONTINUE WHEN code BETWEEN 55296 AND 57343;
      chars := pg_catalog.array_append(chars, plruby.str_from_code(code));
    END LOOP;
  END LOOP;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

-- A regular expression for one character that is in all the lists.
CREATE OR REPLACE FUNCTION plruby.str_set_pattern(lists text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  list pg_catalog.text;
  negated boolean;
  ranges integer[];
  class pg_catalog.text COLLATE "C";
  pattern pg_catalog.text;
BEGIN
  FOREACH list IN ARRAY lists LOOP
    negated := plruby.str_set_negated(list);
    list := pg_catalog.substr(list, 1 + negated::integer);
    IF plruby.str_is_unicode() THEN
      ranges := plruby.str_set_ranges(list);
      class := '';
      FOR i IN 1 .. pg_catalog.cardinality(ranges) LOOP
        class := class || CASE i % 2 WHEN 1 THEN E'\\U' ELSE E'-\\U' END
          || pg_catalog.lpad(pg_catalog.to_hex(ranges[i]), 8, '0');
      END LOOP;
    ELSE
      -- Here a range of code points is no range of the server's characters.
      class := pg_catalog.regexp_replace(plruby.str_set_chars(list) COLLATE "C",
        E'[-\\\\[\\]^]', E'\\\\\\&', 'g');
    END IF;
    pattern := COALESCE('(?=' || pattern || ')', '') || CASE
      WHEN class = '' THEN '(?!.).' WHEN negated THEN '[^' || class || ']' ELSE '[' || class || ']'
    END;
  END LOOP;
  RETURN '(?:' || pattern || ')';
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_delete(s text, lists text[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.cardinality(lists) = 1 AND pg_catalog.length(lists[1]) = 1
    THEN pg_catalog.replace(s COLLATE "C", lists[1], '')
    ELSE pg_catalog.regexp_replace(s COLLATE "C", plruby.str_set_pattern(lists) || '+', '', 'g')
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_count(s text, lists text[]) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.length(s) - pg_catalog.length(plruby.str_delete(s, lists))
$$;

CREATE OR REPLACE FUNCTION plruby.str_squeeze(s text, lists text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  pattern pg_catalog.text;
  chars pg_catalog.text[] COLLATE "C";
BEGIN
  IF pg_catalog.cardinality(lists) = 1 AND lists[1] COLLATE "C" = ' ' THEN
    RETURN pg_catalog.regexp_replace(s COLLATE "C", '  +', ' ', 'g');
  ELSIF pg_catalog.cardinality(lists) = 1 AND lists[1] COLLATE "C" IN ('-', '_', '/', '.', ',', E'\n') THEN
    RETURN pg_catalog.regexp_replace(s COLLATE "C", '[' || lists[1] || ']{2,}', lists[1], 'g');
  END IF;
  pattern := COALESCE(plruby.str_set_pattern(lists), '');
  chars := plruby.str_chars(s);
  FOR i IN 2 .. pg_catalog.cardinality(chars) LOOP
    IF chars[i - 1] = chars[i] AND chars[i] ~ (pattern COLLATE "C") THEN
      chars[i - 1] := '';
    END IF;
  END LOOP;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

-- What each character of `list` becomes: the one in its place in `target`, or else the last.
CREATE OR REPLACE FUNCTION plruby.str_tr_targets(list text, target text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  chars pg_catalog.text := plruby.str_set_chars(target);
BEGIN
  RETURN pg_catalog.rpad(chars, pg_catalog.length(plruby.str_set_chars(list)),
    pg_catalog.right(chars, 1));
END
$$;

-- Of a character that is listed twice, Ruby takes the last place and translate() the first.
CREATE OR REPLACE FUNCTION plruby.str_tr(s text, list text, target text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.length(list) = 1 AND pg_catalog.length(target) <= 1
      THEN pg_catalog.replace(s COLLATE "C", list, target)
    WHEN plruby.str_set_negated(list)
      THEN pg_catalog.regexp_replace(s COLLATE "C", plruby.str_set_pattern(ARRAY[list]),
        pg_catalog.replace(
        pg_catalog.right(plruby.str_set_chars(target), 1) COLLATE "C", E'\\', E'\\\\'), 'g')
    ELSE pg_catalog.translate(s, pg_catalog.reverse(plruby.str_set_chars(list)),
      pg_catalog.reverse(plruby.str_tr_targets(list, target)))
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_tr_s(s text, list text, target text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  pattern pg_catalog.text;
  before pg_catalog.text[] COLLATE "C" := plruby.str_chars(s);
  after pg_catalog.text[] COLLATE "C";
BEGIN
  IF plruby.str_set_negated(list) AND pg_catalog.octet_length(target) > 0 AND plruby.str_is_unicode()
    AND 256 > ALL (plruby.str_codepoints(list))
  THEN
    -- Ruby 3.1 then leaves the characters past U+00FF as they are.
    list := '^' || pg_catalog.chr(256) || '-' || pg_catalog.chr(1114111) || pg_catalog.substr(list, 2);
  END IF;
  pattern := plruby.str_set_pattern(ARRAY[list]);
  after := plruby.str_chars(plruby.str_tr(s, list, target));
  IF pg_catalog.octet_length(target) > 0 THEN
    FOR i IN 2 .. pg_catalog.cardinality(after) LOOP
      IF after[i - 1] = after[i] AND before[i - 1] COLLATE "C" ~ pattern AND before[i] COLLATE "C" ~ pattern THEN
        after[i - 1] := '';
      END IF;
    END LOOP;
  END IF;
  RETURN pg_catalog.array_to_string(after, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_succ(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  chars pg_catalog.text[] COLLATE "C" := plruby.str_chars(s);
  carried integer;
  ch pg_catalog.text COLLATE "C";
BEGIN
  FOR i IN REVERSE pg_catalog.cardinality(chars) .. 1 LOOP
    ch := chars[i];
    IF ch !~ '[0-9A-Za-z]' THEN
      IF ch !~ E'[\\x01-~]' THEN
        RETURN plruby.fail(s, 'NotImplementedError', 'succ supports only ASCII characters');
      END IF;
      CONTINUE;
    END IF;
    -- A carry crosses other characters only from a digit to a digit, or a letter to a letter.
    EXIT WHEN carried > i + 1 AND (ch <= '9') <> (chars[carried] <= '9');
    IF ch NOT IN ('9', 'z', 'Z') THEN
      chars[i] := pg_catalog.chr(pg_catalog.ascii(ch) + 1);
      RETURN pg_catalog.array_to_string(chars, '');
    END IF;
    chars[i] := pg_catalog.translate(ch, '9zZ', '0aA');
    carried := i;
  END LOOP;
  IF carried IS NOT NULL THEN
    chars[carried] := pg_catalog.translate(chars[carried], '0', '1') || chars[carried];
  ELSIF ch IS NOT NULL THEN
    chars[pg_catalog.cardinality(chars)] :=
      pg_catalog.chr(pg_catalog.ascii(pg_catalog.right(s, 1)) + 1);
  END IF;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

-- The strings that String#upto and a Range of strings go through.
CREATE OR REPLACE FUNCTION plruby.str_upto(low text, high text, exclusive boolean) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  number CONSTANT pg_catalog.text := '^[0-9]+$';
  item pg_catalog.text COLLATE "C" := low;
  last pg_catalog.text COLLATE "C" := high;
  beyond pg_catalog.text;
  items pg_catalog.text[] := '{}';
BEGIN
  IF pg_catalog.octet_length(low) = 1 AND pg_catalog.octet_length(high) = 1
    AND plruby.str_ascii_only(low || high)
  THEN
    FOR code IN pg_catalog.ascii(low) .. pg_catalog.ascii(high) - exclusive::integer LOOP
      items := pg_catalog.array_append(items, pg_catalog.chr(code));
    END LOOP;
  ELSIF item ~ number AND last ~ number THEN
    FOR i IN 0 .. GREATEST(high::numeric - low::numeric - exclusive::integer, -1) LOOP
      items := pg_catalog.array_append(items,
        plruby.str_rjust((low::numeric + i)::pg_catalog.text, pg_catalog.length(low), '0'));
    END LOOP;
  ELSIF item <= last THEN
    beyond := plruby.str_succ(high);
    WHILE item <> beyond AND NOT (exclusive AND item = last) LOOP
      items := pg_catalog.array_append(items, item);
      EXIT WHEN item = last;
      item := plruby.str_succ(item);
      EXIT WHEN item = '' OR plruby.str_bytesize(item) > plruby.str_bytesize(high);
    END LOOP;
  END IF;
  RETURN items;
END
$$;
