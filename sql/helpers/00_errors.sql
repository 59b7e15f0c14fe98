-- Raising Ruby's errors from inside an expression.
--
-- The raising helpers take a value and return its type. The planner evaluates an IMMUTABLE call
-- whose arguments are all constant, even in a branch that is never taken; the value prevents that.

CREATE OR REPLACE FUNCTION plruby.errcode(class text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE class COLLATE "C"
    WHEN 'RuntimeError' THEN 'P0001'
    WHEN 'ZeroDivisionError' THEN '22012'
    WHEN 'ArgumentError' THEN '22023'
    WHEN 'RangeError' THEN '22003'
    WHEN 'NoMethodError' THEN '22004'
    WHEN 'TypeError' THEN 'RB001'
    WHEN 'IndexError' THEN 'RB002'
    WHEN 'KeyError' THEN 'RB003'
    WHEN 'StopIteration' THEN 'RB004'
    WHEN 'FrozenError' THEN 'RB005'
    WHEN 'FloatDomainError' THEN 'RB006'
    WHEN 'NoMatchingPatternError' THEN 'RB007'
    WHEN 'NoMatchingPatternKeyError' THEN 'RB008'
    WHEN 'Math::DomainError' THEN 'RB009'
    WHEN 'Date::Error' THEN 'RB010'
    WHEN 'JSON::ParserError' THEN 'RB011'
    WHEN 'JSON::GeneratorError' THEN 'RB012'
    WHEN 'RegexpError' THEN 'RB013'
    WHEN 'UncaughtThrowError' THEN 'RB014'
    WHEN 'NameError' THEN 'RB015'
    WHEN 'StandardError' THEN 'RB016'
    WHEN 'URI::InvalidURIError' THEN 'RB017'
    WHEN 'Exception' THEN 'RB018'
    WHEN 'IOError' THEN 'RB019'
    WHEN 'LocalJumpError' THEN 'RB020'
    WHEN 'IPAddr::InvalidAddressError' THEN 'RB021'
    WHEN 'IPAddr::InvalidPrefixError' THEN 'RB022'
    WHEN 'IPAddr::Error' THEN 'RB023'
    WHEN 'NotImplementedError' THEN '0A000'
    WHEN 'SystemStackError' THEN '54001'
    ELSE class
  END
$$;

CREATE OR REPLACE FUNCTION plruby.fail(value anyelement, class text, message text)
RETURNS anyelement LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = plruby.errcode(class), MESSAGE = message;
END
$$;

CREATE OR REPLACE FUNCTION plruby.nil_error(value anyelement, method text)
RETURNS anyelement LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = '22004',
    MESSAGE = 'undefined method `' || method || ''' for nil:NilClass';
END
$$;

-- An error's message in Ruby's words, where the server raised it on Ruby's behalf.
CREATE OR REPLACE FUNCTION plruby.error_message(state text, message text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN state = '22012' AND message = 'division by zero' THEN 'divided by 0' ELSE message END
$$;
