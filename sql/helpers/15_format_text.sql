-- Kernel#format with a pattern that is known only at the call. Each argument comes as its to_s,
-- with a letter in "kinds" for its class: i(nteger), f(loat), d(ecimal), s(tring), n(il) or
-- o(ther).

CREATE OR REPLACE FUNCTION plruby.fmt_argument(
  item text, kind text, directive text, flags text, width bigint, places bigint
) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  letter pg_catalog.text COLLATE "C" := pg_catalog.translate(directive, 'iu', 'dd');
  class pg_catalog.text COLLATE "C" := kind;
  wanted pg_catalog.text := CASE WHEN letter ~ '[feEgG]' THEN 'Float' ELSE 'Integer' END;
  printed pg_catalog.text;
BEGIN
  IF class = '' THEN
    RETURN plruby.fail(item, 'ArgumentError', 'too few arguments');
  ELSIF letter = 's' THEN
    RETURN plruby.fmt_pad(CASE WHEN places < 0 THEN item
      ELSE pg_catalog.left(item, places::integer) END,
      CASE WHEN flags COLLATE "C" LIKE '%-%' THEN -pg_catalog.abs(width) ELSE width END);
  ELSIF class IN ('n', 'o') THEN
    RETURN plruby.fail(item, 'TypeError',
      'can''t convert ' || CASE class WHEN 'n' THEN 'nil' ELSE item END || ' into ' || wanted);
  ELSIF letter = 'f' AND class = 'i' THEN
    RETURN plruby.fmt_whole(item::bigint, flags, width, places);
  ELSIF wanted = 'Float' THEN
    printed := plruby.fmt_float(CASE class WHEN 's' THEN plruby.flo_parse(item)
      ELSE item::float END,
      letter, flags, width, places);
  ELSE
    printed := plruby.fmt_integer(CASE class
      WHEN 's' THEN plruby.int_parse(item, 0)
      WHEN 'f' THEN plruby.flo_to_i(item::float)
      ELSE plruby.dec_to_i(item::numeric)
    END, letter, flags, width, places);
  END IF;
  RETURN COALESCE(printed,
    plruby.fail(item, 'ArgumentError', 'invalid value for ' || wanted || '(): "' || item || '"'));
END
$$;

CREATE OR REPLACE FUNCTION plruby.fmt_text(pattern text, items text[], kinds text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  rest pg_catalog.text COLLATE "C" := pattern;
  printed pg_catalog.text := '';
  piece pg_catalog.text;
  parts pg_catalog.text[] COLLATE "C";
  used integer := 0;
BEGIN
  LOOP
    piece := pg_catalog.split_part(rest, '%', 1);
    printed := printed || piece;
    rest := pg_catalog.substr(rest, pg_catalog.length(piece) + 1);
    EXIT WHEN rest = '';
    parts := pg_catalog.regexp_match(rest,
      '^%%|^%([-+0# ]*)([0-9]*)([.][0-9]*)?([diuxXobBfeEgGs])');
    IF parts IS NULL THEN
      RAISE EXCEPTION USING
        ERRCODE = CASE WHEN rest ~ '^%[-+0# .0-9]*[*$<{aAcp]' THEN '0A000' ELSE '22023' END,
        MESSAGE = 'malformed or unsupported format string - ' || rest,
        HINT = 'Names, positions, * and %c and %p need a pattern that is a literal.';
    ELSIF parts[4] IS NULL THEN
      printed := printed || '%';
      rest := pg_catalog.substr(rest, 3);
    ELSE
      used := used + 1;
      printed := printed
        || plruby.fmt_argument(items[used], pg_catalog.substr(kinds, used, 1), parts[4],
        parts[1], ('0' || parts[2])::bigint,
          COALESCE(('0' || pg_catalog.substr(parts[3], 2))::bigint, -1));
      rest := pg_catalog.substr(rest, pg_catalog.length(pg_catalog.array_to_string(parts, '')) + 2);
    END IF;
  END LOOP;
  RETURN printed;
END
$$;
