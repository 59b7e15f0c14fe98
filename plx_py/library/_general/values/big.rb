# Two's complement, 32 bits at a time, until only the signs are left.
def bits(a, b, op)
  result, scale = 0.__big, 1.__big
  until a >= -4_294_967_296 && a < 4_294_967_296 && b >= -4_294_967_296 && b < 4_294_967_296
    x, y = a % 4_294_967_296, b % 4_294_967_296
    result += scale * (op == "&" ? x & y : op == "|" ? x | y : x ^ y)
    a, b, scale = a / 4_294_967_296, b / 4_294_967_296, scale * 4_294_967_296
  end
  x, y = __sql("Integer", "$0::bigint", a), __sql("Integer", "$0::bigint", b)
  result + scale * (op == "&" ? x & y : op == "|" ? x | y : x ^ y)
end

def pow_mod(exponent, modulus)
  raise RangeError, "Integer#pow() 2nd argument cannot be negative" if exponent < 0
  result, base = 1.__big % modulus, self % modulus
  while exponent > 0
    result = result.__big * base % modulus if exponent.odd?
    base = base.__big * base % modulus
    exponent /= 2
  end
  result
end

def digits(base)
  raise ArgumentError, base < 0 ? "negative radix" : "invalid radix #{base}" if base < 2
  raise Math::DomainError, "out of domain" if self < 0
  return to_s.reverse.chars.map { |digit| digit.to_i } if base == 10
  out, rest = [], self
  loop do
    out << rest % base
    rest /= base
    return out if rest == 0
  end
end

def to_s(base)
  raise ArgumentError, "invalid radix #{base}" if base < 2 || base > 36
  "#{"-" if self < 0}#{abs.digits(base).reverse.map { |digit| digit.to_s(base) }.join}"
end

def parse(base)
  return to_i(base).__big if size <= 12
  raise ArgumentError, "invalid radix #{base}" if base < 2 || base > 36
  text = lstrip.downcase
  sign = text.start_with?("-") ? -1 : 1
  text = text.sub(/\A[-+]/, "").delete_prefix({ 2 => "0b", 8 => "0o", 10 => "0d", 16 => "0x" }.fetch(base, ""))
  result = 0.__big
  text[/\A[0-9a-z]+(?:_[0-9a-z]+)*/].to_s.delete("_").each_char do |letter|
    digit = letter.to_i(36)
    break if digit >= base
    result = result * base + digit
  end
  result * sign
end

def sqrt(n)
  raise Math::DomainError, 'Numerical argument is out of domain - "isqrt"' if n < 0
  root, lower = n, (n + 1) / 2
  root, lower = lower, (lower + n / lower) / 2 while lower < root && lower > 0
  root
end
