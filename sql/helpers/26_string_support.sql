-- ActiveSupport's filters for strings.

-- The string with a space for each white space character outside ASCII.
CREATE OR REPLACE FUNCTION plruby.str_plain_spaces(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  spaces CONSTANT pg_catalog.text :=
    E'[\\u0085\\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000]';
  chars pg_catalog.text[];
BEGIN
  IF plruby.str_is_unicode() THEN
    RETURN pg_catalog.regexp_replace(s COLLATE "C", spaces, ' ', 'g');
  END IF;
  chars := plruby.str_chars(s);
  FOR i IN 1 .. pg_catalog.cardinality(chars) LOOP
    IF plruby.str_code(chars[i]) IN (133, 160, 5760, 8232, 8233, 8239, 8287, 12288)
      OR plruby.str_code(chars[i]) BETWEEN 8192 AND 8202
    THEN
      chars[i] := ' ';
    END IF;
  END LOOP;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_squish(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.btrim(pg_catalog.regexp_replace(
    CASE WHEN plruby.str_ascii_only(s) THEN s ELSE plruby.str_plain_spaces(s) END COLLATE "C",
    E'[\\t-\\r][\\t-\\r ]*| [\\t-\\r ]+', ' ', 'g'), ' ')
$$;

-- Most strings are told by their first character.
CREATE OR REPLACE FUNCTION plruby.str_blank(s text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN s IS NULL OR pg_catalog.octet_length(s) = 0 THEN true
    WHEN s COLLATE "C" >= '!' AND s COLLATE "C" < '~' THEN false
    ELSE pg_catalog.octet_length(plruby.str_lstrip(plruby.str_plain_spaces(s))) = 0 END
$$;

CREATE OR REPLACE FUNCTION plruby.str_truncate(s text, width bigint, omission text, separator text)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.length(s) <= width THEN s
    ELSE pg_catalog.left(s, GREATEST(0, COALESCE(
      plruby.str_rindex_from(s, separator, width - pg_catalog.length(omission)),
      plruby.str_offset(width) - pg_catalog.length(omission)))) || omission
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_truncate_words(
  s text, words bigint, omission text, separator text
) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  chars pg_catalog.text[] := plruby.str_chars(s);
  place integer := 0;
BEGIN
  FOR i IN 1 .. plruby.str_offset(words) LOOP
    -- A word has at least one character, whatever that is.
    place := place + 1;
    IF separator IS NOT NULL THEN
      place := plruby.str_chars_index(chars, separator, place);
    ELSE
      WHILE plruby.str_lstrip(chars[place + 1]) <> '' LOOP
        place := place + 1;
      END LOOP;
      EXIT WHEN place >= pg_catalog.cardinality(chars);
    END IF;
    EXIT WHEN place IS NULL;
    IF i = words THEN
      RETURN pg_catalog.left(s, place) || omission;
    END IF;
    place := place + COALESCE(pg_catalog.length(separator), 0);
    WHILE separator IS NULL AND plruby.str_lstrip(chars[place + 1]) = '' LOOP
      place := place + 1;
    END LOOP;
  END LOOP;
  RETURN s;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_indent(s text, amount bigint, unit text, empty_too boolean)
RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  margin pg_catalog.text COLLATE "C" := plruby.str_repeat(
    COALESCE(unit, pg_catalog.substring(s COLLATE "C", E'(?n)^[ \t]'), ' '), amount);
BEGIN
  RETURN pg_catalog.regexp_replace(s COLLATE "C",
    CASE WHEN empty_too THEN E'(?w)\\A|^(?=.)' ELSE '(?n)^(?=.)' END, margin, 'g');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_strip_heredoc(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  line pg_catalog.text COLLATE "C";
  margin pg_catalog.text COLLATE "C";
BEGIN
  FOREACH line IN ARRAY pg_catalog.string_to_array(s COLLATE "C", E'\n') LOOP
    margin := LEAST(margin, pg_catalog.substring(line, E'^([ \t]*)[^\\t-\\r ]'));
  END LOOP;
  RETURN pg_catalog.regexp_replace(s COLLATE "C", '(?n)^' || COALESCE(margin, ''), '', 'g');
END
$$;

-- Latin letters without their accents, and "?" for any other character outside ASCII.
CREATE OR REPLACE FUNCTION plruby.str_transliterate(s text, compose boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  plain CONSTANT boolean := plruby.str_ascii_only(s);
  latin CONSTANT pg_catalog.text[] := CASE WHEN NOT plain THEN '[192:382]={
    A,A,A,A,A,A,AE,C,E,E,E,E,I,I,I,I,D,N,O,O,O,O,O,x,O,U,U,U,U,Y,Th,ss,a,a,a,a,a,a,ae,c,e,e,
    e,e,i,i,i,i,d,n,o,o,o,o,o,?,o,u,u,u,u,y,th,y,A,a,A,a,A,a,C,c,C,c,C,c,C,c,D,d,D,d,E,e,E,e,
    E,e,E,e,E,e,G,g,G,g,G,g,G,g,H,h,H,h,I,i,I,i,I,i,I,i,I,i,IJ,ij,J,j,K,k,k,L,l,L,l,L,l,L,l,
    L,l,N,n,N,n,N,n,''n,NG,ng,O,o,O,o,O,o,OE,oe,R,r,R,r,R,r,S,s,S,s,S,s,S,s,T,t,T,t,T,t,U,u,U,
    u,U,u,U,u,U,u,U,u,W,w,Y,y,Y,Z,z,Z,z,Z,z}'::pg_catalog.text[] END;
  chars pg_catalog.text[];
  code integer;
BEGIN
  IF plain THEN
    RETURN s;
  ELSIF compose AND plruby.str_is_unicode() THEN
    s := pg_catalog.normalize(s, 'NFC');
  END IF;
  chars := plruby.str_chars(s);
  FOR i IN 1 .. pg_catalog.cardinality(chars) LOOP
    code := plruby.str_code(chars[i]);
    CONTINUE WHEN code < 128;
    chars[i] := COALESCE(latin[code], '?');
  END LOOP;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_parameterize(s text, separator text, keep_case boolean)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  glue pg_catalog.text COLLATE "C" := separator;
  slug pg_catalog.text COLLATE "C" := plruby.re_sub(
    plruby.str_transliterate(s, true), '[^-A-Za-z0-9_]+', glue, 'g');
BEGIN
  IF glue !~ E'^[ -@[\\]-`{-~]?$' THEN
    RETURN plruby.fail(s, 'NotImplementedError',
      'the separator of parameterize must be empty or one ASCII character that is no letter');
  ELSIF glue <> '' THEN
    slug := pg_catalog.array_to_string(
      pg_catalog.array_remove(pg_catalog.string_to_array(slug, glue), ''), glue);
  END IF;
  RETURN CASE WHEN keep_case THEN slug ELSE pg_catalog.lower(slug) END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_first(s text, n bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN n < 0
    THEN plruby.fail(s || n::pg_catalog.text, 'ArgumentError', 'negative limit')
              ELSE pg_catalog.left(s, plruby.str_offset(n)) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_last(s text, n bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN n < 0
    THEN plruby.fail(s || n::pg_catalog.text, 'ArgumentError', 'negative limit')
              ELSE pg_catalog.right(s, plruby.str_offset(n)) END
$$;
