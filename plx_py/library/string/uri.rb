def request_uri
  raise NoMethodError, "undefined method `request_uri' for #{self}" unless is_a?(URI::HTTP)
  "#{path.empty? ? "/" : path}#{"?#{self.query}" if self.query}" if path
end

def decode_www_form(text)
  unless text.ascii_only?
    raise ArgumentError, "the input of URI.decode_www_form must be ASCII only string"
  end
  text.lines("&", chomp: true).map do |pair|
    key, _, value = pair.partition("=")
    [CGI.unescape(key.tr("+", " ")), CGI.unescape(value.tr("+", " "))]
  end
end
