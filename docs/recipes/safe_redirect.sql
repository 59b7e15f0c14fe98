-- The target if it is a path on this site or a URL on an allowed host, and "/" otherwise.
CREATE FUNCTION safe_redirect(target text, allowed_hosts text[]) RETURNS text
LANGUAGE plruby IMMUTABLE AS $$
  # Browsers drop tabs and newlines from a URL, and read a backslash as a slash.
  return "/" if target.nil? || target.match?(/[[:space:][:cntrl:]\\]/)
  return target if target.match?(%r{\A/(?!/)})

  host = target[%r{\A[Hh][Tt][Tt][Pp][Ss]?://([A-Za-z0-9.-]+)(?::\d+)?(?:[/?#]|\z)}, 1]
  host && allowed_hosts.any? { |allowed| allowed.casecmp?(host) } ? target : "/"
$$;
