-- ActiveSupport's inflections, with its default English rules and no acronyms.

-- The string itself, unless it has one of the rare letters that Ruby's /i takes for ASCII ones.
CREATE OR REPLACE FUNCTION plruby.str_inflectable(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF NOT plruby.str_ascii_only(s)
    AND plruby.str_codepoints(s) && '{383, 7838, 8490, 64261, 64262}'
  THEN
    RETURN plruby.fail(s, 'NotImplementedError',
      'cannot inflect a long s, a capital sharp s, a Kelvin sign or an st ligature');
  END IF;
  RETURN s;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_underscore(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN s COLLATE "C" !~ '[-A-Z]|::' THEN s
    ELSE plruby.str_downcase(
      pg_catalog.replace(pg_catalog.regexp_replace(pg_catalog.replace(s COLLATE "C", '::', '/'),
      '[A-Z](?=[A-Z][a-z])|[a-z0-9](?=[A-Z])', E'\\&_', 'g'), '-', '_')) END
$$;

CREATE OR REPLACE FUNCTION plruby.str_camelize(s text, upper_first boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  word pg_catalog.text COLLATE "C" := plruby.str_inflectable(s);
  parts pg_catalog.text[] COLLATE "C";
  size integer;
BEGIN
  IF upper_first AND pg_catalog.ltrim(word, 'abcdefghijklmnopqrstuvwxyz_/') = '' THEN
    RETURN pg_catalog.replace(pg_catalog.replace(pg_catalog.initcap(word), '_', ''), '/', '::');
  END IF;
  IF upper_first THEN
    word := pg_catalog.upper(pg_catalog.left(word, 1)) || pg_catalog.substr(word, 2);
  ELSE
    size := pg_catalog.length(
      pg_catalog.substring(word, E'^(?:(?![A-Za-z0-9_])[^\n]*\n)*[A-Za-z0-9_]'));
    word := COALESCE(
      pg_catalog.left(word, size - 1) || pg_catalog.lower(pg_catalog.substr(word, size, 1))
        || pg_catalog.substr(word, size + 1), word);
  END IF;
  parts := pg_catalog.string_to_array(pg_catalog.replace(word, '/', '::_'), '_');
  FOR i IN 2 .. pg_catalog.cardinality(parts) LOOP
    size := GREATEST(1, pg_catalog.length(pg_catalog.substring(parts[i], '^[A-Za-z0-9]*')));
    parts[i] := pg_catalog.upper(pg_catalog.left(parts[i], 1))
      || pg_catalog.lower(pg_catalog.substr(parts[i], 2, size - 1))
      || pg_catalog.substr(parts[i], size + 1);
  END LOOP;
  RETURN pg_catalog.array_to_string(parts, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_humanize(s text, capitalize boolean, keep_id boolean)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  phrase pg_catalog.text COLLATE "C" := pg_catalog.ltrim(plruby.str_inflectable(s), '_');
BEGIN
  IF NOT keep_id THEN
    phrase := plruby.str_delete_suffix(phrase, '_id');
  END IF;
  phrase := pg_catalog.lower(pg_catalog.replace(phrase, '_', ' '));
  RETURN CASE WHEN capitalize
    THEN pg_catalog.upper(pg_catalog.left(phrase, 1)) || pg_catalog.substr(phrase, 2)
              ELSE phrase END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_titleize(s text, keep_id boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.str_word_capitals(plruby.str_humanize(plruby.str_underscore(s), true, keep_id));
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_word_capitals(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  chars pg_catalog.text[] COLLATE "C" := plruby.str_chars(s);
  before integer;
BEGIN
  FOR i IN 2 .. pg_catalog.cardinality(chars) LOOP
    before := plruby.str_code(chars[i - 1]);
    -- A letter stays small inside a word, and after an apostrophe or a parenthesis inside one.
    CONTINUE WHEN plruby.str_code_is_word(before)
      OR before IN (39, 40, 41, 96, 8217) AND chars[i - 2] ~ '[A-Za-z0-9]';
    chars[i] := pg_catalog.upper(chars[i]);
  END LOOP;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

-- The word after the first rule that fits it. A rule is a pattern for its end, then what follows
-- the pattern's group in the result. The rules are few enough for the server's cache of patterns.
CREATE OR REPLACE FUNCTION plruby.str_inflect(s text, plural boolean, rules text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  word pg_catalog.text COLLATE "C" := plruby.str_inflectable(s);
  small pg_catalog.text COLLATE "C" := pg_catalog.lower(word);
  forms pg_catalog.text[];
  stem pg_catalog.text COLLATE "C" := pg_catalog.regexp_replace(small,
    '(?:equipment|information|rice|money|species|series|fish|sheep|jeans|police)$', '');
BEGIN
  IF pg_catalog.strpos(word, E'\n') > 0 THEN
    RETURN plruby.fail(s, 'NotImplementedError', 'cannot inflect text of several lines');
  ELSIF stem = '' OR stem <> small
    AND NOT plruby.str_code_is_word(plruby.str_code(pg_catalog.right(plruby.str_decoded(stem), 1)))
  THEN
    RETURN s;
  END IF;
  FOREACH forms SLICE 1 IN ARRAY '{{zombie, zombies}, {move, moves}, {sex, sexes},
    {child, children}, {man, men}, {person, people}}'::pg_catalog.text[]
  LOOP
    stem := CASE WHEN plruby.str_ends_with(small, forms[2]) THEN forms[2]
                 WHEN plruby.str_ends_with(small, forms[1]) THEN forms[1] END;
    IF stem IS NOT NULL THEN
      RETURN pg_catalog.left(word, 1 - pg_catalog.length(stem))
        || pg_catalog.substr(forms[1 + plural::integer], 2);
    END IF;
  END LOOP;
  FOREACH forms SLICE 1 IN ARRAY rules LOOP
    IF word ~* forms[1] THEN
      RETURN pg_catalog.regexp_replace(word, forms[1], E'\\1' || forms[2], 'i');
    END IF;
  END LOOP;
  RETURN s;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_pluralize(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.str_inflect(s, true, ARRAY[
    ['(quiz)$', 'zes'],
    ['^(oxen)$', ''],
    ['^(ox)$', 'en'],
    ['^([ml])(?:ice|ouse)$', 'ice'],
    ['(matr|vert|ind)[ie]x$', 'ices'],
    [E'(x|ch|ss|\\u00df|sh|alias|status)$', 'es'],
    ['([^aeiouy]|qu)y$', 'ies'],
    ['(?:([^f])fe|([lr])f)$', E'\\2ves'],
    ['()sis$', 'ses'],
    ['([ti])(?:a|um)$', 'a'],
    ['(buffal|tomat)o$', 'oes'],
    ['(bu)s$', 'ses'],
    ['(octop|vir)(?:i|us)$', 'i'],
    ['^(ax|test)is$', 'es'],
    ['()s?$', 's']])
$$;

CREATE OR REPLACE FUNCTION plruby.str_singularize(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.str_inflect(s, false, ARRAY[
    ['(?:(database)s|(quiz)zes)$', E'\\2'],
    ['(matr)ices$', 'ix'],
    ['(vert|ind)ices$', 'ex'],
    ['^(ox)en', ''],
    ['(alias|status|bus)(?:es)?$', ''],
    ['(octop|vir)(?:us|i)$', 'us'],
    ['^(a)x[ie]s$', 'xis'],
    ['(cris|test)[ie]s$', 'is'],
    ['(shoe|[ht]ive)s$', ''],
    ['^([ml])ice$', 'ouse'],
    [E'(o|x|ch|ss|\\u00df|sh)es$', ''],
    ['(m)ovies$', 'ovie'],
    ['(s)eries$', 'eries'],
    ['([^aeiouy]|qu)ies$', 'y'],
    ['([lr])ves$', 'f'],
    ['([^f])ves$', 'fe'],
    ['(analy|ba|diagno|parenthe|progno|synop|the)s[ie]s$', 'sis'],
    ['([ti])a$', 'um'],
    ['(n)ews$', 'ews'],
    ['(ss)$|s$', '']])
$$;
