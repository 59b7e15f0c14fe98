-- Digests, Base64 and random tokens. They work on the UTF-8 bytes of a String.

CREATE OR REPLACE FUNCTION plruby.str_sha1(message bytea) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  mask CONSTANT bigint := 4294967295;
  padded pg_catalog.bytea := message || pg_catalog.decode(
    '80' || pg_catalog.repeat('00', (55 - pg_catalog.length(message)) & 63), 'hex')
    || pg_catalog.int8send(pg_catalog.length(message) * 8::bigint);
  state bigint[] := '{1732584193, 4023233417, 2562383102, 271733878, 3285377520}';
  words bigint[];
  a bigint; b bigint; c bigint; d bigint; e bigint;
  word bigint;
BEGIN
  FOR start IN 1 .. pg_catalog.length(padded) BY 64 LOOP
    a := state[1]; b := state[2]; c := state[3]; d := state[4]; e := state[5];
    FOR i IN 0 .. 79 LOOP
      IF i < 16 THEN
        words[i] := ('x' || pg_catalog.encode(pg_catalog.substr(padded, start + 4 * i, 4),
          'hex'))::pg_catalog.bit(32)::bigint;
      ELSE
        word := words[i - 3] # words[i - 8] # words[i - 14] # words[i - 16];
        words[i] := ((word << 1) | (word >> 31)) & mask;
      END IF;
      word := ((a << 5) | (a >> 27)) + e + words[i] + CASE i / 20
        WHEN 0 THEN (d # (b & (c # d))) + 1518500249
        WHEN 1 THEN (b # c # d) + 1859775393
        WHEN 2 THEN ((b & c) | (d & (b | c))) + 2400959708
        ELSE (b # c # d) + 3395469782 END;
      e := d; d := c; c := ((b << 30) | (b >> 2)) & mask; b := a; a := word & mask;
    END LOOP;
    state := ARRAY[(state[1] + a) & mask, (state[2] + b) & mask, (state[3] + c) & mask,
      (state[4] + d) & mask, (state[5] + e) & mask];
  END LOOP;
  padded := '';
  FOREACH word IN ARRAY state LOOP
    padded := padded || pg_catalog.substr(pg_catalog.int8send(word), 5);
  END LOOP;
  RETURN padded;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_digest(algorithm text, message bytea) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE pg_catalog.upper(algorithm COLLATE "C")
    WHEN 'MD5' THEN pg_catalog.decode(pg_catalog.md5(message), 'hex')
    WHEN 'SHA1' THEN plruby.str_sha1(message)
    WHEN 'SHA224' THEN pg_catalog.sha224(message)
    WHEN 'SHA256' THEN pg_catalog.sha256(message)
    WHEN 'SHA384' THEN pg_catalog.sha384(message)
    WHEN 'SHA512' THEN pg_catalog.sha512(message)
    ELSE plruby.fail(message, 'RuntimeError', 'Unsupported digest algorithm (' || algorithm || ').')
  END
$$;

CREATE OR REPLACE FUNCTION plruby.str_hmac(algorithm text, secret bytea, message bytea)
RETURNS bytea LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  size integer :=
    CASE WHEN pg_catalog.upper(algorithm COLLATE "C") IN ('SHA384', 'SHA512') THEN 128 ELSE 64 END;
  inside pg_catalog.bytea := pg_catalog.decode(pg_catalog.repeat('36', size), 'hex');
  outside pg_catalog.bytea := pg_catalog.decode(pg_catalog.repeat('5c', size), 'hex');
BEGIN
  IF pg_catalog.length(secret) > size THEN
    secret := plruby.str_digest(algorithm, secret);
  END IF;
  FOR i IN 0 .. pg_catalog.length(secret) - 1 LOOP
    inside := pg_catalog.set_byte(inside, i, pg_catalog.get_byte(secret, i) # 54);
    outside := pg_catalog.set_byte(outside, i, pg_catalog.get_byte(secret, i) # 92);
  END LOOP;
  inside := plruby.str_digest(algorithm, inside || message);
  RETURN plruby.str_digest(algorithm, outside || inside);
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_crc32(s text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  crc bigint := 4294967295;
  byte bigint;
BEGIN
  FOREACH byte IN ARRAY plruby.str_bytes(s) LOOP
    crc := crc # byte;
    FOR i IN 1 .. 8 LOOP
      crc := (crc >> 1) # (3988292384 * (crc & 1));
    END LOOP;
  END LOOP;
  RETURN crc # 4294967295;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_base64(bytes bytea) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.replace(pg_catalog.encode(bytes, 'base64'), E'\n', '')
$$;

CREATE OR REPLACE FUNCTION plruby.str_base64_lines(bytes bytea) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_replace(plruby.str_base64(bytes) COLLATE "C", '.{1,60}', E'\\&\n', 'g')
$$;

CREATE OR REPLACE FUNCTION plruby.str_base64_url(bytes bytea, padding boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.translate(plruby.str_base64(bytes), CASE WHEN padding THEN '+/'
    ELSE '+/=' END, '-_')
$$;

-- Ruby skips what is not Base64, and stops at the first "=" that could be padding.
CREATE OR REPLACE FUNCTION plruby.bytes_decode64(s text) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits pg_catalog.text COLLATE "C" := '';
  part pg_catalog.text;
BEGIN
  FOREACH part IN ARRAY pg_catalog.string_to_array(
    pg_catalog.regexp_replace(s COLLATE "C", '[^A-Za-z0-9+/=]+', '', 'g'), '=')
  LOOP
    digits := digits || part;
    EXIT WHEN pg_catalog.length(digits) % 4 >= 2;
  END LOOP;
  IF pg_catalog.length(digits) % 4 = 1 THEN
    digits := pg_catalog.left(digits, -1);
  END IF;
  RETURN pg_catalog.decode(digits || pg_catalog.repeat('=', -pg_catalog.length(digits) & 3), 'base64');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_decode64(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.str_from_utf8(plruby.bytes_decode64(s));
END
$$;

CREATE OR REPLACE FUNCTION plruby.bytes_strict_decode64(s text) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.decode(CASE
    WHEN pg_catalog.length(s) % 4 = 0
      AND s COLLATE "C" ~ '^[A-Za-z0-9+/]*([AQgw]==|[AEIMQUYcgkosw048]=)?$' THEN s
    ELSE plruby.fail(s, 'ArgumentError', 'invalid base64') END, 'base64')
$$;

CREATE OR REPLACE FUNCTION plruby.str_strict_decode64(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.str_from_utf8(plruby.bytes_strict_decode64(s)) $$;

CREATE OR REPLACE FUNCTION plruby.bytes_url_decode64(s text) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.bytes_strict_decode64(pg_catalog.translate(s, '-_', '+/')
    || pg_catalog.repeat('=', CASE WHEN plruby.str_ends_with(s, '=') THEN 0
      ELSE -pg_catalog.length(s) & 3 END))
$$;

CREATE OR REPLACE FUNCTION plruby.str_url_decode64(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.str_from_utf8(plruby.bytes_url_decode64(s)) $$;

-- A random UUID is the server's only strong source. Its first 6 bytes have no fixed bits.
CREATE OR REPLACE FUNCTION plruby.str_random_bytes(size bigint) RETURNS bytea
LANGUAGE plpgsql VOLATILE STRICT PARALLEL SAFE AS $$
BEGIN
  IF size < 0 THEN
    RETURN plruby.fail(size, 'ArgumentError', 'negative string size (or size too big)');
  END IF;
  RETURN pg_catalog.substr(pg_catalog.string_agg(
    pg_catalog.substr(pg_catalog.uuid_send(pg_catalog.gen_random_uuid()), 1, 6), ''), 1,
    size::integer) FROM pg_catalog.generate_series(0, size::integer / 6);
END
$$;

-- Evenly from 0 up to a positive bound, which is left out.
CREATE OR REPLACE FUNCTION plruby.str_random_below(bound bigint) RETURNS bigint
LANGUAGE plpgsql VOLATILE STRICT PARALLEL SAFE AS $$
DECLARE
  most CONSTANT bigint := 9223372036854775807;
  drawn bigint;
BEGIN
  IF bound <= 0 THEN
    RETURN plruby.fail(bound, 'ArgumentError', 'the bound of a random Integer must be positive');
  END IF;
  LOOP
    drawn := ('x' || pg_catalog.encode(
      pg_catalog.sha256(pg_catalog.uuid_send(pg_catalog.gen_random_uuid())), 'hex'))
      ::pg_catalog.bit(63)::bigint;
    EXIT WHEN drawn < most - most % bound;
  END LOOP;
  RETURN drawn % bound;
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_random_token(size bigint, alphabet text) RETURNS text
LANGUAGE plpgsql VOLATILE STRICT PARALLEL SAFE AS $$
DECLARE
  chars pg_catalog.text[] := '{}';
BEGIN
  IF size < 0 THEN
    RETURN plruby.fail(alphabet, 'ArgumentError', 'negative size');
  END IF;
  FOR i IN 1 .. size LOOP
    chars[i] := pg_catalog.substr(alphabet,
      plruby.str_random_below(pg_catalog.length(alphabet))::integer + 1, 1);
  END LOOP;
  RETURN pg_catalog.array_to_string(chars, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.str_pack_bytes(codes bigint[]) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits pg_catalog.text[] := '{}';
  code bigint;
BEGIN
  FOREACH code IN ARRAY codes LOOP
    IF code IS NULL THEN
      RETURN plruby.fail(code, 'TypeError', 'no implicit conversion of nil into Integer');
    END IF;
    digits := pg_catalog.array_append(digits, pg_catalog.lpad(pg_catalog.to_hex(code & 255), 2, '0'));
  END LOOP;
  RETURN pg_catalog.decode(pg_catalog.array_to_string(digits, ''), 'hex');
END
$$;
