-- A backtracking matcher, for the patterns on which the server's engine would differ from Ruby's.
--
-- A program is: the number of groups; 1 if it matches only at the start; the address of a set
-- that holds a match's first character, or 0; instructions; sets. An address is a subscript.
-- A set is eight 16-bit maps of its ASCII members, then a count and the bounds of the others.
-- Group n lies between the byte offsets in registers 2n + 1 and 2n + 2.
--
--    1 BYTE b                  8 MARK r: note the stack's height   14 BACKREF r fold
--    2 RUN set least most      9 CUT r: drop the choices since     15 BOUNDARY wanted
--    3 LAZY_RUN set least most 10 RESTORE r: go back to an offset  16 START of the text
--    4 SPLIT else             11 IF_AT r address                   17 END of the text
--    5 JUMP address           12 IF_UNSET r address                18 ORIGIN of the search
--    6 SAVE r                 13 BACK characters                   19 FAIL
--    7 MATCH                                                       20 ANY_CASE character

CREATE OR REPLACE FUNCTION plruby.re_member(program integer[], address integer, code integer)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN code < 128 THEN (program[address + (code >> 4)] >> (code & 15)) & 1
    ELSE pg_catalog.width_bucket(code, program[address + 9 : address + 8 + program[address + 8]]) & 1
  END = 1
$$;

-- The offset of the character before this one, or -1.
CREATE OR REPLACE FUNCTION plruby.re_before(bytes bytea, at integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT at - CASE WHEN at <= 0 OR pg_catalog.get_byte(bytes, at - 1) < 128 THEN 1
    WHEN pg_catalog.get_byte(bytes, at - 2) >= 192 THEN 2
    WHEN pg_catalog.get_byte(bytes, at - 3) >= 192 THEN 3 ELSE 4 END
$$;

-- Fills the hole whose JUMP has its address at `hole` with a choice of words.
CREATE OR REPLACE FUNCTION plruby.re_link(program integer[], hole integer, words text[], fold boolean)
RETURNS integer[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  linked integer[] := program;
  word pg_catalog.text;
  bytes pg_catalog.bytea;
  split integer;
  at integer;
  step integer[];
  number integer;
BEGIN
  linked[hole] := pg_catalog.cardinality(linked) + 1;
  FOREACH word IN ARRAY words LOOP
    linked := pg_catalog.array_append(linked, 4);
    linked := pg_catalog.array_append(linked, 0);
    split := pg_catalog.cardinality(linked);
    bytes := plruby.re_spelled(word, fold);
    at := 0;
    WHILE at < pg_catalog.length(bytes) LOOP
      IF NOT fold THEN
        step := ARRAY[1, pg_catalog.get_byte(bytes, at)];
        at := at + 1;
      ELSIF plruby.re_ligatures(bytes, at) IS NULL THEN
        step := ARRAY[20, plruby.re_code(bytes, at)];
        at := at + plruby.re_width(step[2]);
      ELSE
        number := pg_catalog.cardinality(linked);
        step := ARRAY[4, number + 7, 20, (plruby.re_ligatures(bytes, at))[1], 5, number + 11,
          20, pg_catalog.get_byte(bytes, at), 20, pg_catalog.get_byte(bytes, at + 1)];
        at := at + 2;
      END IF;
      FOREACH number IN ARRAY step LOOP
        linked := pg_catalog.array_append(linked, number);
      END LOOP;
    END LOOP;
    linked := pg_catalog.array_append(linked, 5);
    linked := pg_catalog.array_append(linked, hole + 1);
    linked[split] := pg_catalog.cardinality(linked) + 1;
  END LOOP;
  RETURN pg_catalog.array_append(linked, 19);
END
$$;

-- Fills in the count of a run.
CREATE OR REPLACE FUNCTION plruby.re_count(program integer[], hole integer, count text)
RETURNS integer[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF count COLLATE "C" !~ '^([0-9]{1,5}|100000)$' THEN
    RAISE EXCEPTION USING ERRCODE = 'RB013', MESSAGE = 'a repeat count must be from 0 to 100000';
  END IF;
  program[hole] := count::integer;
  RETURN program;
END
$$;

-- The registers of the groups of each match, from the byte offset `origin` on. `mode` is 'first',
-- 'all', or 'last' to search backwards.
CREATE OR REPLACE FUNCTION plruby.re_run(bytes bytea, program integer[], origin integer, mode text)
RETURNS integer[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  size CONSTANT integer := pg_catalog.length(bytes);
  backwards CONSTANT boolean := mode COLLATE "C" = 'last';
  firsts CONSTANT integer := program[3];
  matches integer[] := '{}';
  registers integer[] := '{}';
  -- Triples: an address, an offset, and -1 for a SPLIT, a RUN's lowest offset or a LAZY_RUN's
  -- count. Or a register, negated, and the value to give it back.
  stack integer[] := '{}';
  top integer := 0;
  start integer := origin;
  pc integer;
  at integer;
  op integer;
  code integer;
  n integer;
  low integer;
BEGIN
  <<search>>
  WHILE start BETWEEN 0 AND size LOOP
    IF firsts > 0 AND NOT backwards AND program[2] = 0 THEN
      LOOP
        EXIT search WHEN start = size;
        code := plruby.re_code(bytes, start);
        EXIT WHEN plruby.re_member(program, firsts, code);
        start := start + plruby.re_width(code);
      END LOOP;
    END IF;
    registers[1] := start;
    at := start;
    pc := 4;
    <<attempt>>
    LOOP
      op := program[pc];
      IF op = 1 THEN
        IF at < size AND pg_catalog.get_byte(bytes, at) = program[pc + 1] THEN
          at := at + 1;
          pc := pc + 2;
          CONTINUE;
        END IF;
      ELSIF op <= 3 THEN
        IF program[pc + 2] > program[pc + 3] THEN
          RAISE EXCEPTION USING ERRCODE = 'RB013', MESSAGE = 'a repeat range must not run backwards';
        END IF;
        n := 0;
        low := at;
        WHILE at < size AND n < program[pc + 5 - op] LOOP
          code := plruby.re_code(bytes, at);
          EXIT WHEN NOT plruby.re_member(program, program[pc + 1], code);
          at := at + plruby.re_width(code);
          n := n + 1;
          IF n = program[pc + 2] THEN
            low := at;
          END IF;
        END LOOP;
        IF n >= program[pc + 2] THEN
          IF at > low OR op = 3 THEN
            stack[top + 1] := pc;
            stack[top + 2] := at;
            stack[top + 3] := CASE WHEN op = 2 THEN low ELSE n END;
            top := top + 3;
          END IF;
          pc := pc + 4;
          CONTINUE;
        END IF;
      ELSIF op = 4 THEN
        stack[top + 1] := program[pc + 1];
        stack[top + 2] := at;
        stack[top + 3] := -1;
        top := top + 3;
        pc := pc + 2;
        CONTINUE;
      ELSIF op = 5 THEN
        pc := program[pc + 1];
        CONTINUE;
      ELSIF op = 6 OR op = 8 THEN
        n := program[pc + 1];
        stack[top + 1] := -n;
        stack[top + 2] := registers[n];
        top := top + 3;
        registers[n] := CASE WHEN op = 6 THEN at ELSE top END;
        pc := pc + 2;
        CONTINUE;
      ELSIF op = 7 THEN
        registers[1] := LEAST(registers[1], at);
        registers[2] := at;
        FOR i IN 1 .. 2 * program[1] + 2 LOOP
          matches := pg_catalog.array_append(matches, registers[i]);
        END LOOP;
        EXIT search WHEN mode COLLATE "C" <> 'all' OR (at = size AND at = registers[1]);
        start := CASE WHEN at > registers[1] THEN at ELSE at + plruby.re_width(plruby.re_code(bytes, at)) END;
        origin := start;
        registers := '{}';
        top := 0;
        CONTINUE search;
      ELSIF op = 9 THEN
        n := registers[program[pc + 1]];
        FOR i IN n + 1 .. top BY 3 LOOP
          IF stack[i] < 0 THEN
            stack[n + 1] := stack[i];
            stack[n + 2] := stack[i + 1];
            n := n + 3;
          END IF;
        END LOOP;
        top := n;
        pc := pc + 2;
        CONTINUE;
      ELSIF op = 10 THEN
        at := registers[program[pc + 1]];
        pc := pc + 2;
        CONTINUE;
      ELSIF op = 11 THEN
        pc := CASE WHEN registers[program[pc + 1]] = at THEN program[pc + 2] ELSE pc + 3 END;
        CONTINUE;
      ELSIF op = 12 THEN
        pc := CASE WHEN registers[program[pc + 1]] IS NULL THEN program[pc + 2] ELSE pc + 3 END;
        CONTINUE;
      ELSIF op = 13 THEN
        FOR i IN 1 .. program[pc + 1] LOOP
          at := plruby.re_before(bytes, at);
        END LOOP;
        pc := pc + 2;
        CONTINUE WHEN at >= 0;
      ELSIF op = 14 THEN
        low := registers[program[pc + 1]];
        n := registers[program[pc + 1] + 1];
        WHILE low < n AND at < size LOOP
          code := plruby.re_code(bytes, at);
          EXIT WHEN code <> plruby.re_code(bytes, low)
            AND (program[pc + 2] = 0 OR plruby.re_code(bytes, low) <> ALL (plruby.re_cases(code)));
          at := at + plruby.re_width(code);
          low := low + plruby.re_width(plruby.re_code(bytes, low));
        END LOOP;
        pc := pc + 3;
        CONTINUE WHEN low = n;
      ELSIF op = 15 THEN
        low := plruby.re_before(bytes, at);
        n := CASE WHEN at > 0 THEN pg_catalog.width_bucket(plruby.re_code(bytes, low), plruby.re_word()) ELSE 0 END
          + CASE WHEN at < size THEN pg_catalog.width_bucket(plruby.re_code(bytes, at), plruby.re_word()) ELSE 0 END;
        pc := pc + 2;
        CONTINUE WHEN n & 1 = program[pc - 1];
      ELSIF op <= 18 THEN
        pc := pc + 1;
        CONTINUE WHEN at = CASE op WHEN 16 THEN 0 WHEN 17 THEN size ELSE origin END;
      ELSIF op = 20 AND at < size THEN
        code := plruby.re_code(bytes, at);
        at := at + plruby.re_width(code);
        pc := pc + 2;
        CONTINUE WHEN code = program[pc - 1]
          OR ((code >= 128 OR program[pc - 1] >= 128 OR code # program[pc - 1] = 32)
            AND program[pc - 1] = ANY (plruby.re_cases(code)));
      END IF;

      -- The instruction failed: take up the latest choice.
      LOOP
        EXIT attempt WHEN top = 0;
        pc := stack[top - 2];
        at := stack[top - 1];
        IF pc < 0 THEN
          registers[-pc] := at;
        ELSIF stack[top] < 0 THEN
          top := top - 3;
          EXIT;
        ELSIF program[pc] = 2 THEN
          IF at > stack[top] THEN
            at := plruby.re_before(bytes, at);
            stack[top - 1] := at;
            pc := pc + 4;
            EXIT;
          END IF;
        ELSIF at < size AND stack[top] < program[pc + 3] THEN
          code := plruby.re_code(bytes, at);
          IF plruby.re_member(program, program[pc + 1], code) THEN
            at := at + plruby.re_width(code);
            stack[top - 1] := at;
            stack[top] := stack[top] + 1;
            pc := pc + 4;
            EXIT;
          END IF;
        END IF;
        top := top - 3;
      END LOOP;
    END LOOP;
    IF backwards THEN
      start := plruby.re_before(bytes, start);
    ELSE
      EXIT WHEN start = size OR program[2] = 1;
      start := start + plruby.re_width(plruby.re_code(bytes, start));
    END IF;
  END LOOP;
  RETURN matches;
END
$$;

CREATE OR REPLACE FUNCTION plruby.re_cut(bytes bytea, low integer, high integer) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.convert_from(pg_catalog.substr(bytes, low + 1, high - low), 'UTF8')
$$;

-- The byte offset of a Ruby index into the text, or -1 if that lies outside it. A search
-- backwards starts at the end for an index past it.
CREATE OR REPLACE FUNCTION plruby.re_origin(s text, index bigint, mode text) RETURNS integer
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN index = 0 THEN 0
    WHEN index < -pg_catalog.length(s) OR (index > pg_catalog.length(s) AND mode COLLATE "C" <> 'last') THEN -1
    ELSE pg_catalog.length(pg_catalog.convert_to(pg_catalog.left(s, LEAST(index, 2147483647)::integer), 'UTF8'))
  END
$$;

-- The text cut at its matches: for each, the text before it, the match and its groups; then the rest.
CREATE OR REPLACE FUNCTION plruby.re_run_pieces(
  s text, program integer[], index bigint, mode text, groups boolean
) RETURNS text[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bytes CONSTANT pg_catalog.bytea := pg_catalog.convert_to(s, 'UTF8');
  spans CONSTANT integer[] := plruby.re_run(bytes, program, plruby.re_origin(s, index, mode), mode);
  pieces pg_catalog.text[] := '{}';
  done integer := 0;
BEGIN
  FOR i IN 1 .. pg_catalog.cardinality(spans) BY 2 LOOP
    IF (i - 1) % (2 * program[1] + 2) = 0 THEN
      pieces := pg_catalog.array_append(pieces, plruby.re_cut(bytes, done, spans[i]));
      done := spans[i + 1];
    ELSIF NOT groups THEN
      CONTINUE;
    END IF;
    pieces := pg_catalog.array_append(pieces, plruby.re_cut(bytes, spans[i], spans[i + 1]));
  END LOOP;
  RETURN pg_catalog.array_append(pieces, plruby.re_cut(bytes, done, pg_catalog.length(bytes)));
END
$$;

-- The index at which each match, and each of its groups, starts.
CREATE OR REPLACE FUNCTION plruby.re_run_starts(s text, program integer[], index bigint, mode text)
RETURNS integer[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bytes CONSTANT pg_catalog.bytea := pg_catalog.convert_to(s, 'UTF8');
  spans CONSTANT integer[] := plruby.re_run(bytes, program, plruby.re_origin(s, index, mode), mode);
  starts integer[] := '{}';
  at integer := 0;
  chars integer := 0;
BEGIN
  FOR i IN 1 .. pg_catalog.cardinality(spans) BY 2 LOOP
    IF spans[i] IS NOT NULL THEN
      chars := chars + CASE WHEN spans[i] < at THEN -1 ELSE 1 END
        * pg_catalog.length(plruby.re_cut(bytes, LEAST(at, spans[i]), GREATEST(at, spans[i])));
      at := spans[i];
    END IF;
    starts := pg_catalog.array_append(starts, CASE WHEN spans[i] IS NOT NULL THEN chars END);
  END LOOP;
  RETURN starts;
END
$$;
