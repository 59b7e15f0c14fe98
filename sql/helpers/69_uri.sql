-- URI.parse, whose result is an array of the URI's parts, and query strings.

-- Whether the text between a host's brackets is an IPv6 address.
CREATE OR REPLACE FUNCTION plruby.str_is_ipv6(address text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  octet CONSTANT pg_catalog.text := '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])';
  hex CONSTANT pg_catalog.text := '[0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4})*';
  plain pg_catalog.text COLLATE "C" := pg_catalog.regexp_replace(
    address COLLATE "C", ':(' || octet || '[.]){3}' || octet || '$', ':0:0');
  size integer :=
    pg_catalog.cardinality(pg_catalog.array_remove(pg_catalog.string_to_array(plain, ':'), ''));
BEGIN
  RETURN size = 8 AND plain ~ ('^' || hex || '$')
    OR size < 8 AND plain ~ ('^(' || hex || ')?::(' || hex || ')?$');
END
$$;

-- The scheme, user, password, host, port, path, query, fragment and opaque part, by RFC 3986.
CREATE OR REPLACE FUNCTION plruby.str_parse_uri(uri text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  allowed CONSTANT pg_catalog.text := '(%[0-9a-fA-F]{2}|[-A-Za-z0-9._~!$&''()*+,;=:@/?])*';
  parts pg_catalog.text[] COLLATE "C" := pg_catalog.regexp_match(uri COLLATE "C",
    '^(?:([A-Za-z][-+.0-9A-Za-z]*):)?(?://([^/?#]*))?([^?#]*)(?:[?]([^#]*))?(?:#(.*))?$');
  authority pg_catalog.text[] COLLATE "C" := pg_catalog.regexp_match(parts[2],
    E'^(?:([^@:]*)(?::([^@]*))?@)?(?:(\\[[^]]*\\])|([^@:]+))?(?::([0-9]*))?$');
  scheme pg_catalog.text COLLATE "C" := pg_catalog.lower(parts[1]);
  query pg_catalog.text COLLATE "C" := pg_catalog.translate(parts[4], E'\t\r\n', '');
  opaque boolean := scheme IS NOT NULL AND parts[3] ~ '^[^/]';
  ch pg_catalog.text;
BEGIN
  IF NOT plruby.str_ascii_only(uri) THEN
    RETURN plruby.fail(parts, 'URI::InvalidURIError',
      'URI must be ascii only ' || plruby.str_escaped(uri, true));
  ELSIF parts[2] IS NOT NULL AND authority IS NULL
    OR pg_catalog.concat_ws('/', authority[1], authority[2], authority[4], parts[3], parts[5])
      !~ ('^' || allowed || '$')
    OR NOT plruby.str_is_ipv6(pg_catalog.left(pg_catalog.substr(authority[3], 2), -1))
    OR scheme IS NULL AND (parts[3] ~ '^[^/]*:' OR authority[3] IS NOT NULL)
    OR NOT opaque AND query ~ '%[^0-9a-fA-F]{2}'
    OR opaque AND scheme IN ('ftp', 'ldap', 'ldaps')
  THEN
    RETURN plruby.fail(parts, 'URI::InvalidURIError',
      'bad URI(is not URI?): ' || plruby.str_inspect(uri));
  ELSIF scheme = 'mailto' AND (NOT opaque OR parts[3] !~ '^[^@,;]+@[^@,;]+$'
      OR parts[4] !~ '^[^=&]+=[^=&]*(&[^=&]+=[^=&]*)*$')
    OR scheme = 'ftp' AND parts[3] ~* '^//|^/%2F|;type='
    OR scheme IN ('ldap', 'ldaps') AND parts[5] IS NOT NULL
  THEN
    RETURN plruby.fail(parts, 'NotImplementedError', 'cannot parse this ' || scheme || ' URI');
  ELSIF opaque THEN
    RETURN ARRAY[scheme, NULL, NULL, CASE scheme WHEN 'file' THEN '' END, NULL, NULL, NULL,
      parts[5], parts[3] || COALESCE('?' || parts[4], '')];
  ELSIF scheme = 'file' THEN
    authority := ARRAY[NULL, NULL, authority[3], COALESCE(NULLIF(authority[4], 'localhost'), '')];
  ELSIF scheme = 'ftp' THEN
    parts[3] := pg_catalog.substr(parts[3], 2);
  END IF;
  LOOP
    ch := pg_catalog.substring(query, '[^!$-&(-;=?-_a-~]');
    EXIT WHEN ch IS NULL;
    query := pg_catalog.replace(query, ch, plruby.str_percent_encode(ch, '', '%20'));
  END LOOP;
  RETURN ARRAY[scheme, NULLIF(authority[1], CASE WHEN authority[2] IS NULL THEN '' END),
    authority[2], COALESCE(authority[3], authority[4]),
      NULLIF(authority[5], '')::bigint::pg_catalog.text,
    parts[3], query, parts[5], NULL];
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_default_port(scheme text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT ('{"http": 80, "https": 443, "ws": 80, "ftp": 21, "ldap": 389, "ldaps": 636}'
    ::pg_catalog.jsonb ->> scheme)::bigint
$$;

CREATE OR REPLACE FUNCTION plruby.str_from_uri(parts text[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT COALESCE(parts[1] || ':', '') || COALESCE(parts[9],
    CASE WHEN parts[4] IS NOT NULL OR parts[1] COLLATE "C" = 'postgres' THEN '//' ELSE '' END
      || COALESCE(parts[2] || COALESCE(':' || parts[3], '') || '@', '') || COALESCE(parts[4], '')
      || COALESCE(':'
        || NULLIF(parts[5]::bigint, plruby.str_default_port(parts[1]))::pg_catalog.text, '')
      || CASE WHEN parts[1] COLLATE "C" = 'ftp' THEN '/' ELSE '' END
      || parts[6] || COALESCE('?' || parts[7], ''))
    || COALESCE('#' || parts[8], '')
$$;

-- ActiveSupport's to_query, for a JSON value.
CREATE OR REPLACE FUNCTION plruby.str_to_query(value jsonb, prefix text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.str_query(value, prefix, '=');
END
$$;

-- `for_nil` follows the name of a nil.
CREATE OR REPLACE FUNCTION plruby.str_query(value jsonb, prefix text, for_nil text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(value) = 'object' THEN
    IF pg_catalog.strpos(prefix COLLATE "C", '[]') > 0
      AND (SELECT pg_catalog.count(*) FROM pg_catalog.jsonb_object_keys(value)) > 1
    THEN
      RETURN plruby.fail(prefix, 'NotImplementedError',
        'to_query needs the order of the keys of a Hash in an Array, which JSON does not keep');
    END IF;
    RETURN pg_catalog.array_to_string(ARRAY(
      SELECT plruby.str_query(e.v, COALESCE(prefix || '[' || e.k || ']', e.k), for_nil) COLLATE "C"
      FROM pg_catalog.jsonb_each($1) AS e(k, v) WHERE e.v NOT IN ('[]', '{}') ORDER BY 1), '&');
  ELSIF prefix IS NULL THEN
    RETURN plruby.fail(prefix, 'ArgumentError', 'wrong number of arguments (given 0, expected 1)');
  ELSIF pg_catalog.jsonb_typeof(value) = 'array' THEN
    RETURN pg_catalog.array_to_string(ARRAY(SELECT plruby.str_query(e.v, prefix || '[]', for_nil)
      FROM pg_catalog.jsonb_array_elements(COALESCE(NULLIF($1, '[]'), '[null]')) AS e(v)), '&');
  END IF;
  RETURN plruby.str_percent_encode(prefix, '-._~', '+')
    || CASE WHEN COALESCE(value, 'null') = 'null' THEN for_nil ELSE '=' END
    || plruby.str_percent_encode(plruby.json_to_s(NULLIF(value, 'null')), '-._~', '+');
END
$$;
