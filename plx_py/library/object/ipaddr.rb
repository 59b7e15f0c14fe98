def reverse
  ipv4? ? "#{hton.bytes.reverse.join(".")}.in-addr.arpa" : "#{hton.unpack1("H*").reverse.chars.join(".")}.ip6.arpa"
end

def equal(other)
  begin
    !other.nil? && self == IPAddr.new(other.to_s)
  rescue IPAddr::Error
    false
  end
end

def of_number(number, family)
  raise IPAddr::Error, "unsupported address family" unless family == 2 || family == 10
  if number < 0 || (family == 2 && number > 4294967295)
    raise IPAddr::InvalidAddressError, "invalid address: #{number}"
  end
  __sql("IPAddr", "$0 + $1::int8", IPAddr.new(family == 2 ? "0.0.0.0" : "::"), number)
end

def of_bytes(bytes)
  raise IPAddr::Error, "unsupported address family" unless bytes.size == 4 || bytes.size == 16
  IPAddr.new(bytes.size == 4 ? bytes.bytes.join(".") : bytes.unpack1("H*").scan(/..../).join(":"))
end
