def reverse
  ipv4? ? "#{hton.bytes.reverse.join(".")}.in-addr.arpa" : "#{hton.unpack1("H*").reverse.chars.join(".")}.ip6.arpa"
end

def equal(other)
  !other.nil? && self == IPAddr.new(other.to_s)
rescue IPAddr::Error
  false
end
