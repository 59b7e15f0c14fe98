def encode_www_form(pairs)
  pairs.map do |key, value|
    name = URI.encode_www_form_component(key)
    if value.nil?
      name
    elsif value.is_a?(Array)
      value.map { |x| x.nil? ? "" : "#{name}=#{URI.encode_www_form_component(x)}" }.join("&")
    else
      "#{name}=#{URI.encode_www_form_component(value)}"
    end
  end.join("&")
end

def to_query(namespace)
  pairs = []
  each do |key, value|
    unless key.is_a?(String) || key.is_a?(Symbol) || key.is_a?(Integer)
      raise TypeError, "a key of a query must be a String, a Symbol or an Integer"
    end
    next if (value.is_a?(Hash) || value.is_a?(Array)) && value.empty?
    pairs << value.to_query(namespace ? "#{namespace}[#{key}]" : key.to_s)
  end
  (namespace.to_s.include?("[]") ? pairs : pairs.sort).join("&")
end

def to_param
  return to_query if is_a?(Hash)
  return is_a?(Numeric) ? to_s : self unless is_a?(Array)
  nested = any? { |item| item.is_a?(Array) || item.is_a?(Hash) }
  raise NotImplementedError, "to_param takes no nested JSON; use to_query" if nested
  join("/")
end
