-- Escaping for HTML and URLs, and file paths as text.

CREATE OR REPLACE FUNCTION plruby.str_escape_html(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.replace(
    pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(pg_catalog.replace(
    s COLLATE "C", '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), '"', '&quot;'), '''', '&#39;')
$$;

CREATE OR REPLACE FUNCTION plruby.str_unescape_html(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  parts pg_catalog.text[] COLLATE "C" := pg_catalog.string_to_array(s COLLATE "C", '&');
  entity pg_catalog.text COLLATE "C";
  code bigint;
  passed boolean := false;
BEGIN
  FOR i IN 2 .. pg_catalog.cardinality(parts) LOOP
    entity := pg_catalog.substring(parts[i], '^([a-z]+|#0*[0-9]{1,7}|#[xX]0*[0-9a-fA-F]{1,6});');
    code := CASE
      WHEN entity ~ '^#[xX]' THEN plruby.str_to_i_base(pg_catalog.substr(entity, 3), 16)
      WHEN entity ~ '^#' THEN pg_catalog.substr(entity, 2)::bigint
      ELSE ('{"amp": 38, "lt": 60, "gt": 62, "quot": 34, "apos": 39}'::pg_catalog.jsonb
        ->> entity)::bigint
    END;
    -- Ruby passes over an "&" that comes right after the start of an entity.
    code := CASE WHEN NOT passed THEN code END;
    passed := NOT passed AND parts[i] ~ '^([aqlg]|#[0-9]*|#[xX][0-9a-fA-F]*)$';
    parts[i] := CASE WHEN code < 1114111
      THEN plruby.str_from_code(code::integer)
        || pg_catalog.substr(parts[i], pg_catalog.length(entity) + 2)
      ELSE '&' || parts[i] END;
  END LOOP;
  RETURN pg_catalog.array_to_string(parts, '');
END
$$;

-- Letters, digits and the characters of `kept` stay, and a space becomes `space`.
CREATE OR REPLACE FUNCTION plruby.str_percent_encode(s text, kept text, space text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  plain pg_catalog.text COLLATE "C" :=
    'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789' || kept;
  parts pg_catalog.text[] := '{}';
  byte integer;
BEGIN
  FOREACH byte IN ARRAY plruby.str_bytes(s) LOOP
    parts := pg_catalog.array_append(parts, CASE
      WHEN byte = 32 THEN space
      WHEN byte < 128 AND pg_catalog.strpos(plain, pg_catalog.chr(byte)) > 0
        THEN pg_catalog.chr(byte)
      ELSE '%' || pg_catalog.upper(
        pg_catalog.lpad(pg_catalog.to_hex(byte), 2, '0') COLLATE "C") END);
  END LOOP;
  RETURN pg_catalog.array_to_string(parts, '');
END
$$;

-- A "%" without two hexadecimal digits raises if `checked`, and stays otherwise.
CREATE OR REPLACE FUNCTION plruby.str_percent_decode(s text, checked boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  parts pg_catalog.text[] COLLATE "C" := pg_catalog.string_to_array(
    CASE WHEN plruby.str_ends_with(s, '%+')
      THEN pg_catalog.replace(pg_catalog.left(s, -1) COLLATE "C", '+', ' ') || '+'
      ELSE pg_catalog.replace(s COLLATE "C", '+', ' ') END, '%');
BEGIN
  FOR i IN 1 .. pg_catalog.cardinality(parts) LOOP
    IF i > 1 AND parts[i] ~ '^[0-9a-fA-F]{2}' THEN
      parts[i] := pg_catalog.left(parts[i], 2)
        || pg_catalog.encode(pg_catalog.convert_to(pg_catalog.substr(parts[i], 3), 'UTF8'), 'hex');
    ELSIF i > 1 AND checked THEN
      RETURN plruby.fail(s, 'ArgumentError', 'invalid %-encoding (' || s || ')');
    ELSE
      parts[i] := CASE i WHEN 1 THEN '' ELSE '25' END
        || pg_catalog.encode(pg_catalog.convert_to(parts[i], 'UTF8'), 'hex');
    END IF;
  END LOOP;
  RETURN plruby.str_from_utf8(pg_catalog.decode(pg_catalog.array_to_string(parts, ''), 'hex'));
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_basename(path text, suffix text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  base pg_catalog.text COLLATE "C" :=
    pg_catalog.split_part(pg_catalog.rtrim(path, '/') COLLATE "C", '/', -1);
  ending pg_catalog.text COLLATE "C" := suffix;
  place integer;
BEGIN
  IF base = '' THEN
    RETURN pg_catalog.left(path, 1);
  ELSIF ending = '.*' THEN
    RETURN COALESCE(pg_catalog.substring(base, '^([.]*[^.].*)[.][^.]*$'), base);
  ELSIF ending ~ '^.[*]$' THEN
    place := plruby.str_rindex(base, pg_catalog.left(ending, 1));
    RETURN CASE WHEN place > 0 THEN pg_catalog.left(base, place) ELSE base END;
  END IF;
  RETURN COALESCE(NULLIF(plruby.str_delete_suffix(base, ending), ''), base);
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_extname(path text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT COALESCE(pg_catalog.substring(
    pg_catalog.ltrim(plruby.str_basename(path, ''), '.') COLLATE "C", '[.][^.]*$'), '')
$$;

CREATE OR REPLACE FUNCTION plruby.str_dirname(path text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT COALESCE(NULLIF(CASE WHEN pg_catalog.starts_with(path COLLATE "C", '/') THEN '/'
    ELSE '' END
    || pg_catalog.regexp_replace(pg_catalog.btrim(path, '/') COLLATE "C", '/*[^/]*$', ''), ''), '.')
$$;

CREATE OR REPLACE FUNCTION plruby.str_join_path(parts text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  path pg_catalog.text COLLATE "C";
  part pg_catalog.text COLLATE "C";
BEGIN
  FOREACH part IN ARRAY parts LOOP
    path := CASE
      WHEN part IS NULL
        THEN plruby.fail(part, 'TypeError', 'no implicit conversion of nil into String')
      WHEN path IS NULL THEN part
      WHEN pg_catalog.starts_with(part, '/') THEN pg_catalog.rtrim(path, '/') || part
      WHEN plruby.str_ends_with(path, '/') THEN path || part
      ELSE path || '/' || part END;
  END LOOP;
  RETURN COALESCE(path, '');
END
$$;

-- The path without "." and repeated slashes, and with each ".." taking back the name before it.
CREATE OR REPLACE FUNCTION plruby.str_clean_path(path text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  absolute boolean := pg_catalog.starts_with(path COLLATE "C", '/');
  names pg_catalog.text[] COLLATE "C" := '{}';
  size integer := 0;
  part pg_catalog.text COLLATE "C";
BEGIN
  FOREACH part IN ARRAY pg_catalog.string_to_array(path COLLATE "C", '/') LOOP
    IF part = '..' AND size > 0 AND names[size] <> '..' THEN
      size := size - 1;
    ELSIF part NOT IN ('', '.') AND NOT (part = '..' AND absolute) THEN
      size := size + 1;
      names[size] := part;
    END IF;
  END LOOP;
  RETURN CASE WHEN absolute THEN '/' WHEN size = 0 THEN '.' ELSE '' END
    || pg_catalog.array_to_string(names[:size], '/');
END
$$;

-- File.expand_path, where it needs no working directory and no home directory.
CREATE OR REPLACE FUNCTION plruby.str_expand_path(path text, base text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  whole pg_catalog.text COLLATE "C" :=
    CASE WHEN path COLLATE "C" ~ '^[/~]' THEN path
         ELSE plruby.str_join_path(ARRAY[COALESCE(NULLIF(base, ''), '.'), path]) END;
BEGIN
  IF pg_catalog.starts_with(whole, '/') IS NOT TRUE THEN
    RETURN plruby.fail(path, 'ArgumentError',
      'cannot expand a path from a home directory or from the working directory');
  ELSIF whole ~ '^//.*[.][.]' THEN
    RETURN plruby.fail(path, 'ArgumentError', 'cannot go up in a path that starts with "//"');
  END IF;
  RETURN pg_catalog.substring(whole, '^/(/*)') || plruby.str_clean_path(whole);
END
$$;

-- Pathname#+, in which each ".." at the start of `path` takes back a name at the end of `base`.
CREATE OR REPLACE FUNCTION plruby.str_append_path(base text, path text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  head pg_catalog.text COLLATE "C" := base;
  tail pg_catalog.text COLLATE "C" := path;
  part pg_catalog.text COLLATE "C";
BEGIN
  IF pg_catalog.starts_with(tail, '/') THEN
    RETURN path;
  END IF;
  LOOP
    tail := pg_catalog.regexp_replace(tail, '^([.](/+|$))+', '');
    part := pg_catalog.substring(head, '([^/]+)/*$');
    EXIT WHEN part IS NULL;
    head := pg_catalog.rtrim(head, '/');
    EXIT WHEN part = '..' OR part <> '.' AND tail !~ '^[.][.](/|$)';
    head := pg_catalog.left(head, -pg_catalog.length(part));
    IF part <> '.' THEN
      tail := pg_catalog.ltrim(pg_catalog.substr(tail, 3), '/');
    END IF;
  END LOOP;
  IF head ~ '^/+$' THEN
    tail := pg_catalog.regexp_replace(tail, '^([.][.](/+|$))+', '');
  END IF;
  RETURN CASE WHEN tail = '' THEN COALESCE(NULLIF(head, ''), '.') WHEN head = '' THEN tail
              ELSE plruby.str_join_path(ARRAY[head, tail]) END;
END
$$;
