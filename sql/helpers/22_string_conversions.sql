-- String#inspect, Symbol#inspect, and reading numbers from the start of a string.

CREATE OR REPLACE FUNCTION plruby.str_escaped(s text, ascii_only boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  chars pg_catalog.text[];
  code integer;
  hex pg_catalog.text;
  escaped pg_catalog.text COLLATE "C" := s;
BEGIN
  escaped := pg_catalog.replace(pg_catalog.replace(escaped, E'\\', E'\\\\'), '"', E'\\"');
  IF pg_catalog.strpos(escaped, '#') > 0 THEN
    escaped := pg_catalog.regexp_replace(escaped, '#(?=[{$@])', E'\\\\#', 'g');
  END IF;
  IF escaped !~ '[^ -~]' THEN
    RETURN '"' || escaped || '"';
  END IF;
  chars := plruby.str_chars(escaped);
  FOR i IN 1 .. pg_catalog.cardinality(chars) LOOP
    code := plruby.str_code(chars[i]);
    CONTINUE WHEN code BETWEEN 32 AND 126
      OR NOT ascii_only AND plruby.str_code_is_printable(code);
    hex := pg_catalog.upper(pg_catalog.to_hex(code) COLLATE "C");
    chars[i] := E'\\' || CASE
      WHEN code BETWEEN 7 AND 13 THEN pg_catalog.substr('abtnvfr', code - 6, 1)
      WHEN code = 27 THEN 'e'
      WHEN code < 128 AND ascii_only THEN 'x' || pg_catalog.lpad(hex, 2, '0')
      WHEN code < 65536 THEN 'u' || pg_catalog.lpad(hex, 4, '0')
      ELSE 'u{' || hex || '}'
    END;
  END LOOP;
  RETURN '"' || pg_catalog.array_to_string(chars, '') || '"';
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_inspect(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.str_escaped(s, false)
$$;

CREATE OR REPLACE FUNCTION plruby.sym_inspect(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  word CONSTANT pg_catalog.text := E'[^\\x01-@[-^`{-\\x7f][^\\x01-/:-@[-^`{-\\x7f]*';
  quoted pg_catalog.text := plruby.str_escaped(s, plruby.str_ascii_only(s));
BEGIN
  IF s COLLATE "C" ~ ('^(' || word || '[?!=]?|(@@?|[$])' || word
      || E'|[$]([1-9][0-9]*|-[^\\x01-/:-@[-^`{-\\x7f]|[~*$?!@/\\\\;,.=:<>"&`''+0])'
      || E'|\\[\\]=?|[*][*]?|[-+]@?|<=>|===?|=~|![=~]?|<[<=]?|>[>=]?|[/%&|^~`])$')
    AND pg_catalog.strpos(quoted COLLATE "C", E'\\u') = 0
  THEN
    RETURN ':' || s;
  END IF;
  RETURN ':' || quoted;
END
$$;

-- A base of -8 reads a prefix as String#oct does, and 0 reads one with a default of 10.
CREATE OR REPLACE FUNCTION plruby.str_to_i_base(s text, base bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  rest pg_catalog.text COLLATE "C" :=
    pg_catalog.lower(pg_catalog.ltrim(s, E' \t\n\013\f\r') COLLATE "C");
  sign integer := CASE WHEN pg_catalog.left(rest, 1) = '-' THEN -1 ELSE 1 END;
  prefixed integer;
  digit integer;
  total bigint := 0;
  after_digit boolean := false;
BEGIN
  IF pg_catalog.left(rest, 1) IN ('-', '+') THEN
    rest := pg_catalog.substr(rest, 2);
  END IF;
  prefixed := CASE pg_catalog.left(rest, 2)
    WHEN '0x' THEN 16 WHEN '0b' THEN 2 WHEN '0o' THEN 8 WHEN '0d' THEN 10 END;
  IF base <= 0 THEN
    base := COALESCE(prefixed, CASE WHEN pg_catalog.left(rest, 1) = '0' OR base < 0 THEN 8
      ELSE 10 END);
  END IF;
  IF prefixed = base THEN
    rest := pg_catalog.substr(rest, 3);
  END IF;
  LOOP
    IF after_digit AND pg_catalog.left(rest, 1) = '_' THEN
      rest := pg_catalog.substr(rest, 2);
    END IF;
    digit := pg_catalog.strpos('0123456789abcdefghijklmnopqrstuvwxyz', pg_catalog.left(rest, 1))
      - 1;
    EXIT WHEN rest = '' OR digit < 0 OR digit >= base;
    total := total * base + sign * digit;
    after_digit := true;
    rest := CASE WHEN total = 0 AND pg_catalog.left(rest, 2) = '00'
      THEN '0' || pg_catalog.ltrim(rest, '0')
                 ELSE pg_catalog.substr(rest, 2) END;
  END LOOP;
  RETURN total;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_to_i(s text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.octet_length(s) > 0
    AND pg_catalog.octet_length(pg_catalog.ltrim(s, '0123456789')) = 0
    THEN s::bigint ELSE plruby.str_to_i_base(s, 10) END
$$;

-- str_to_i of each.
CREATE OR REPLACE FUNCTION plruby.ary_to_i(items text[]) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  numbers bigint[];
  item pg_catalog.text;
BEGIN
  IF pg_catalog.ltrim(pg_catalog.array_to_string(items, '', '?'), '0123456789') COLLATE "C" = ''
      AND '' COLLATE "C" <> ALL (items) AND pg_catalog.array_lower(items, 1) = 1 AND pg_catalog.array_ndims(items) = 1 THEN
    RETURN items::bigint[];
  END IF;
  numbers := '{}';
  FOREACH item IN ARRAY items LOOP
    numbers := pg_catalog.array_append(numbers, plruby.str_to_i(item));
  END LOOP;
  RETURN numbers;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_to_i_radix(s text, base bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.str_to_i_base(CASE WHEN base = 0 OR base BETWEEN 2 AND 36 THEN s
    ELSE plruby.fail(s, 'ArgumentError', 'invalid radix ' || base::pg_catalog.text) END, base)
$$;

CREATE OR REPLACE FUNCTION plruby.str_to_f(s text) RETURNS double precision
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits CONSTANT pg_catalog.text := '[0-9]+(?:_[0-9]+)*';
  number pg_catalog.text COLLATE "C" := s;
BEGIN
  IF pg_catalog.octet_length(number) < 60 AND number ~ '^-?[0-9]+(?:[.][0-9]+)?$' THEN
    RETURN number::double precision;
  END IF;
  number := pg_catalog.ltrim(number, E' \t\n\013\f\r');
  IF number ~ '^[-+]0[xX][0-9a-fA-F]' THEN
    -- Ruby reads hexadecimal after a sign, and only there.
    RETURN pg_catalog.substring(number, '^.0.[0-9a-fA-F]+(?:[.][0-9a-fA-F]+)?(?:[pP][-+]?[0-9]+)?')
      ::double precision;
  ELSIF number ~ '^[-+]?0[xX]' THEN
    RETURN 0;
  END IF;
  number := pg_catalog.replace(
    pg_catalog.substring(number, '^[-+]?(?:' || digits || '(?:[.]' || digits || ')?|[.]'
    || digits || ')(?:[eE][-+]?' || digits || ')?'), '_', '');
  IF number ~ '[eE]-0*[0-9]{3}' THEN
    -- The server raises where a number is too small to tell from zero.
    IF number ~ '[eE]-0*[1-9][0-9]{4}' THEN
      number := pg_catalog.substring(number, '^-?') || '0';
    ELSIF pg_catalog.abs(number::numeric) < 2.4703282292062328e-324 THEN
      number := pg_catalog.substring(number, '^-?') || '0';
    END IF;
  END IF;
  RETURN COALESCE(number::double precision, 0);
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_to_ascii(s text, stand_in text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_replace(plruby.str_decoded(s) COLLATE "C", E'[^\\x01-\\x7f]',
    pg_catalog.replace(stand_in COLLATE "C", E'\\', E'\\\\'), 'g')
$$;

CREATE OR REPLACE FUNCTION plruby.str_normalize(s text, form text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF plruby.str_ascii_only(s) THEN
    RETURN s;
  ELSIF NOT plruby.str_is_unicode() THEN
    RETURN plruby.fail(s, 'NotImplementedError', 'unicode_normalize needs a UTF8 database');
  END IF;
  RETURN pg_catalog.normalize(s, form);
END
$$;
