-- Ruby's case mapping, which is Unicode's whatever the collation. ASCII text needs no table.

CREATE OR REPLACE FUNCTION plruby.str_downcase(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_ascii_only(s) THEN pg_catalog.lower(s COLLATE "C")
              WHEN plruby.str_is_unicode() AND s COLLATE "C" !~ E'[^\\u0001-\\u00bf\\u00df-\\u00ff]'
                THEN pg_catalog.lower(s COLLATE "C")
              ELSE plruby.str_unicode_downcase(s) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_upcase(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_ascii_only(s) THEN pg_catalog.upper(s COLLATE "C")
              ELSE plruby.str_unicode_upcase(s) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_fold(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_ascii_only(s) THEN pg_catalog.lower(s COLLATE "C")
              ELSE plruby.str_unicode_fold(s) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_capitalize(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_ascii_only(s)
    THEN pg_catalog.upper(pg_catalog.left(s, 1) COLLATE "C")
      || pg_catalog.lower(pg_catalog.substr(s, 2) COLLATE "C")
    ELSE plruby.str_unicode_titlecase(pg_catalog.left(s, 1))
      || plruby.str_unicode_downcase(pg_catalog.substr(s, 2)) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_ascii_swapcase(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.translate(s, 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ',
    'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz')
$$;

CREATE OR REPLACE FUNCTION plruby.str_swapcase(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.str_ascii_only(s) THEN plruby.str_ascii_swapcase(s)
              ELSE plruby.str_unicode_swapcase(s) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_casecmp(a text, b text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.sign(pg_catalog.bttextcmp(
    pg_catalog.lower(a COLLATE "C"), pg_catalog.lower(b COLLATE "C")))::integer
$$;
