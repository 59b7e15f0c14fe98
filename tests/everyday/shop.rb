## slugify(title text, taken text[]) RETURNS text
## ["Héllo, Wörld!", ["hello-world", "hello-world-2"]]
## ["  ", []]
base = title.parameterize.presence || "untitled"
base = base.truncate(40, omission: "").delete_suffix("-")
candidate = base
suffix = 1
while taken.include?(candidate)
  suffix += 1
  candidate = "#{base}-#{suffix}"
end
raise ArgumentError, "too many" if suffix > 100
candidate

## luhn(card text) RETURNS jsonb
## ["4242 4242 4242 4242"]
## ["3782-822463-10006"]
digits = card.gsub(/\D/, "").chars.map(&:to_i)
checksum = digits.reverse.each_with_index.sum do |digit, index|
  index.odd? ? (digit * 2).digits.sum : digit
end
brand = case digits.join
        when /\A4/ then :visa
        when /\A5[1-5]/ then :mastercard
        when /\A3[47]/ then :amex
        else :unknown
        end
{ valid: (checksum % 10).zero?, brand: brand, last4: digits.last(4).join }

## cart_total(cart jsonb, coupon text) RETURNS jsonb
## [{"items": [{"sku": "a", "qty": 2, "price": 1050}, {"sku": "b", "qty": 1, "price": 399}]}, "SAVE10"]
## [{"items": []}, null]
COUPONS = { "SAVE10" => 10, "HALF" => 50 }.freeze
items = cart["items"] || []
subtotal = items.sum { |item| item["qty"] * item["price"] }
percent = COUPONS.fetch(coupon&.upcase, 0)
discount = subtotal * percent / 100
shipping = subtotal.zero? || subtotal - discount >= 5000 ? 0 : 499
{
  subtotal: subtotal,
  discount: discount,
  shipping: shipping,
  total: subtotal - discount + shipping,
  skus: items.map { |item| item["sku"] }.uniq.sort
}

## word_frequency(body text, top int) RETURNS text[]
## ["The cat and the hat. The end, and that's it!", 3]
STOP_WORDS = %w[a an and of to].to_set
words = body.downcase.scan(/[a-z']+/)
counts = Hash.new(0)
words.each do |word|
  next if STOP_WORDS.include?(word)
  counts[word] += 1
end
counts.sort_by { |word, count| [-count, word] }
      .first(top)
      .map { |word, count| "#{word} (#{count})" }

## password_problems(password text, email text) RETURNS text[]
## ["ann12345", "ann@example.com"]
## ["Tr0ub4dor&3xyz!", null]
errors = []
errors << "is too short (minimum is 10 characters)" if password.length < 10
errors << "needs a digit" unless password =~ /\d/
errors << "needs an upper-case letter" if password == password.downcase
errors << "repeats a character" if password.chars.each_cons(3).any? { |run| run.uniq.size == 1 }
if email.present?
  local = email.split("@").first
  errors << "contains your name" if password.downcase.include?(local.downcase)
end
errors.map { |message| "Password #{message}" }

## format_money(cents bigint, currency text) RETURNS text
## [123456789, "USD"]
## [-5, "EUR"]
## [1000, "JPY"]
symbols = { "USD" => "$", "EUR" => "€", "GBP" => "£" }
sign = cents.negative? ? "-" : ""
whole, fraction = cents.abs.divmod(100)
grouped = whole.to_s.reverse.scan(/\d{1,3}/).join(",").reverse
amount = "#{grouped}.#{fraction.to_s.rjust(2, "0")}"
if (symbol = symbols[currency])
  "#{sign}#{symbol}#{amount}"
else
  "#{sign}#{amount} #{currency}"
end

## business_days(start date, days int, holidays date[]) RETURNS date
## ["2024-12-20", 5, ["2024-12-25", "2024-12-26"]]
## ["2024-03-02", 0, []]
raise ArgumentError, "days must not be negative" if days.negative?
date = start
remaining = days
until remaining.zero?
  date += 1
  next if date.saturday? || date.sunday?
  next if holidays.include?(date)
  remaining -= 1
end
date

## time_ago(at timestamptz, now timestamptz) RETURNS text
## ["2024-01-01T10:00:00+00:00", "2024-01-01T10:00:20+00:00"]
## ["2024-01-01T10:00:00+00:00", "2024-01-01T13:30:00+00:00"]
## ["2023-01-01T10:00:00+00:00", "2024-01-01T13:30:00+00:00"]
seconds = (now - at).to_i
return "just now" if seconds < 60
units = [["day", 86_400], ["hour", 3600], ["minute", 60]]
if seconds > 30.days.to_i
  at.strftime("%b %-d, %Y")
else
  name, size = units.find { |_, length| seconds >= length }
  count = seconds / size
  "#{count} #{name.pluralize(count)} ago"
end

## parse_query(query_string text) RETURNS jsonb
## ["a=1&tags[]=x&tags[]=y&empty=&flag"]
params = {}
query_string.split("&").each do |pair|
  key, value = pair.split("=", 2)
  next if key.blank?
  if key.end_with?("[]")
    (params[key.delete_suffix("[]")] ||= []) << value
  else
    params[key] = value.presence
  end
end
params

## roman(number int) RETURNS text
## [1994]
## [0]
raise RangeError, "out of range" unless (1..3999).cover?(number)
numerals = {
  1000 => "M", 900 => "CM", 500 => "D", 400 => "CD", 100 => "C", 90 => "XC",
  50 => "L", 40 => "XL", 10 => "X", 9 => "IX", 5 => "V", 4 => "IV", 1 => "I"
}
result = +""
numerals.each do |value, letters|
  count, number = number.divmod(value)
  result << letters * count
end
result

## levenshtein(a text, b text) RETURNS int
## ["kitten", "sitting"]
## ["", "é"]
return b.length if a.empty?
rows = Array.new(a.length + 1) { |i| [i] + [0] * b.length }
(0..b.length).each { |j| rows[0][j] = j }
a.each_char.with_index(1) do |left, i|
  b.each_char.with_index(1) do |right, j|
    cost = left == right ? 0 : 1
    rows[i][j] = [rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + cost].min
  end
end
rows.last.last

## statistics(samples float8[]) RETURNS jsonb
## [[1.5, 2.25, null, 9.0, 4.0]]
## [[]]
values = samples.compact.sort
return { count: 0 } if values.empty?
mean = values.sum / values.size
middle = values.size / 2
median = values.size.odd? ? values[middle] : (values[middle - 1] + values[middle]) / 2
variance = values.sum { |value| (value - mean)**2 } / values.size
{
  count: values.size, mean: mean.round(2), median: median,
  deviation: Math.sqrt(variance).round(3), range: values.minmax
}

## mask_contact(email text, phone text) RETURNS text
## ["jane.doe@example.com", "+1 (555) 010-9999"]
## [null, "12"]
def mask(text, keep)
  return text if text.length <= keep
  "*" * (text.length - keep) + text[-keep..]
end
parts = []
if email
  name, domain = email.split("@")
  parts << "#{name[0]}#{"*" * (name.size - 1)}@#{domain}"
end
parts << mask(phone.delete("^0-9"), 4) if phone.present?
parts.join(" / ")

## merge_ranges(starts int[], ends int[]) RETURNS text
## [[1, 8, 2, 15], [3, 10, 6, 18]]
## [[], []]
ranges = starts.zip(ends).sort_by(&:first)
merged = []
ranges.each do |from, to|
  if merged.any? && from <= merged.last[1]
    merged.last[1] = [merged.last[1], to].max
  else
    merged << [from, to]
  end
end
merged.map { |from, to| "#{from}-#{to}" }.join(", ")

## compare_versions(left text, right text) RETURNS text
## ["1.10.0", "1.9"]
## ["v2.0", "2.0.0"]
parse = ->(version) { version.delete_prefix("v").split(".").map(&:to_i) }
a = parse.call(left)
b = parse.call(right)
width = [a.size, b.size].max
a += [0] * (width - a.size)
b += [0] * (width - b.size)
case a <=> b
when 1 then "newer"
when -1 then "older"
else "same"
end

## audit_diff(before jsonb, after jsonb) RETURNS jsonb
## [{"a": 1, "b": "x", "updated_at": 1}, {"a": 2, "c": [1], "updated_at": 2}]
IGNORED = %w[updated_at created_at].freeze
keys = (before.keys | after.keys) - IGNORED
changes = keys.each_with_object({}) do |key, memo|
  old_value = before[key]
  new_value = after[key]
  next if old_value == new_value
  memo[key] = { "from" => old_value, "to" => new_value }
end
return nil if changes.empty?
{ "changed" => changes.keys.sort, "details" => changes }

## initials(full_name text) RETURNS text
## ["  dr. ada  king-lovelace jr "]
## [""]
titles = %w[dr mr mrs ms prof jr sr]
words = full_name.squish.split(" ").reject { |word| titles.include?(word.downcase.delete(".")) }
return "?" if words.none?
first, *middle, last = words
letters = [first, last].compact.map { |word| word[0].upcase }
label = letters.join
label += " (+#{middle.size})" unless middle.empty?
display = words.map { |word| word.split("-").map(&:capitalize).join("-") }
"#{label}: #{display.join(" ")}"

## tiered_price(units int) RETURNS numeric
## [0]
## [1500]
tiers = [
  { up_to: 100, price: BigDecimal("0.10") },
  { up_to: 1000, price: BigDecimal("0.08") },
  { up_to: nil, price: BigDecimal("0.05") }
]
previous = 0
total = tiers.sum do |tier|
  ceiling = [tier[:up_to] || units, units].min
  quantity = [ceiling - previous, 0].max
  previous = ceiling
  quantity * tier[:price]
end
total.round(2)

## csv_line(line text) RETURNS text[]
## ["a,\"b,c\",\"say \"\"hi\"\"\",,end"]
fields = []
field = +""
quoted = false
chars = line.chars
until chars.empty?
  char = chars.shift
  if quoted && char == '"' && chars.first == '"'
    field << chars.shift
  elsif char == '"'
    quoted = !quoted
  elsif char == "," && !quoted
    fields << field
    field = +""
  else
    field << char
  end
end
fields << field

## leaderboard(scores jsonb) RETURNS text[]
## [[{"name": "ann", "points": 5}, {"name": "bo", "points": 9}, {"name": "ann", "points": 4}, {"name": "cy", "points": 1}]]
totals = scores.group_by { |score| score["name"] }
               .transform_values { |entries| entries.sum { |entry| entry["points"].to_i } }
rank = 0
last_points = nil
totals.sort_by { |name, points| [-points, name] }.each_with_index.map do |(name, points), index|
  rank = index + 1 if points != last_points
  last_points = points
  label = name.to_s.capitalize
  "#{rank.ordinalize} #{label.ljust(6, ".")}#{points}"
end

## amortize(principal numeric, annual_rate numeric, months int) RETURNS numeric[]
## ["1000.00", "0.12", 4]
monthly = annual_rate / 12
payment = (principal * monthly / (1 - (1 + monthly)**-months)).round(2)
balance = principal
schedule = []
1.upto(months) do |month|
  interest = (balance * monthly).round(2)
  repaid = month == months ? balance : payment - interest
  balance -= repaid
  schedule << interest + repaid
end
schedule

## age_group(born date, today date) RETURNS text
## ["2000-02-29", "2018-02-28"]
## ["1950-06-01", "2024-06-01"]
age = today.year - born.year
age -= 1 if ([today.month, today.day] <=> [born.month, born.day]) < 0
group = case age
        when ...13 then "child"
        when 13..17 then "teen"
        when 18...65 then "adult"
        else "senior"
        end
next_birthday = born.next_year(age + 1)
"#{age} (#{group}), #{(next_birthday - today).to_i} days to go"

## render_template(template text, data jsonb) RETURNS text
## ["Hi {{ user.name | upcase }}, you owe {{total}}{{missing}}.", {"user": {"name": "Ann"}, "total": 12.5}]
template.gsub(/\{\{(.*?)\}\}/) do
  path, *filters = Regexp.last_match(1).split("|").map(&:strip)
  value = path.split(".").reduce(data) { |node, key| node.is_a?(Hash) ? node[key] : nil }
  filters.inject(value.to_s) do |text, filter|
    case filter
    when "upcase" then text.upcase
    when "titleize" then text.titleize
    else raise ArgumentError, "unknown filter #{filter}"
    end
  end
end

## balanced(source text) RETURNS text
## ["a(b[c]{d})"]
## ["(]"]
## ["(("]
pairs = { ")" => "(", "]" => "[", "}" => "{" }
stack = []
source.each_char.with_index do |char, position|
  if pairs.value?(char)
    stack.push([char, position])
  elsif pairs.key?(char)
    opener, _ = stack.pop
    return "unexpected #{char} at #{position}" unless opener == pairs[char]
  end
end
stack.empty? ? "ok" : "unclosed #{stack.last.first} at #{stack.last.last}"

## duration_words(total_seconds int) RETURNS text
## [93784]
## [0]
return "no time" if total_seconds.zero?
remaining = total_seconds
parts = { day: 86_400, hour: 3600, minute: 60, second: 1 }.filter_map do |unit, size|
  amount, remaining = remaining.divmod(size)
  next if amount.zero?
  "#{amount} #{unit.to_s.pluralize(amount)}"
end
clock = format("%02d:%02d", total_seconds / 3600, total_seconds / 60 % 60)
sentence = parts.to_sentence
"#{sentence} (#{clock})"

## longest_streak(days date[]) RETURNS jsonb
## [["2024-01-03", "2024-01-01", "2024-01-02", "2024-01-02", "2024-02-10"]]
## [[]]
runs = days.uniq.sort.slice_when { |previous, day| day - previous > 1 }.to_a
best = runs.max_by(&:size)
return { length: 0 } unless best
{
  length: best.size,
  from: best.first.iso8601,
  to: best.last.iso8601,
  runs: runs.count,
  weekdays: best.map { |day| day.strftime("%a") }
}

## permitted(role text, action text, overrides jsonb) RETURNS boolean
## ["editor", "publish", {"deny": ["delete"]}]
## ["admin", "delete", {"deny": ["delete"]}]
## ["ghost", "read", {"allow": ["read"]}]
ROLES = {
  viewer: %w[read],
  editor: %w[read write publish],
  admin: %w[read write publish delete]
}.freeze
granted = ROLES.fetch(role.to_sym, [])
granted += Array(overrides["allow"])
denied = Array(overrides["deny"])
return false if denied.include?(action)
granted.include?(action)

## wrap(body text, width int) RETURNS text
## ["The quick brown fox jumps over the lazy dog\n\nSecond paragraph here", 15]
paragraphs = body.split(/\n{2,}/).map do |paragraph|
  lines = paragraph.split.each_with_object([]) do |word, acc|
    if acc.empty? || acc.last.length + word.length + 1 > width
      acc << word.dup
    else
      acc.last << " " << word
    end
  end
  lines.join("\n")
end
paragraphs.join("\n\n")

## page_links(current_page int, total_pages int) RETURNS text
## [7, 20]
## [1, 3]
window = ((current_page - 2)..(current_page + 2)).select { |page| page.between?(1, total_pages) }
pages = ([1, total_pages] + window).uniq.sort
links = []
pages.each_with_index do |page, index|
  links << "…" if index.positive? && page - pages[index - 1] > 1
  links << (page == current_page ? "[#{page}]" : page.to_s)
end
links.unshift("‹") if current_page > 1
links.push("›") if current_page < total_pages
links.join(" ")

## base62(id bigint, code text) RETURNS text
## [125, "21"]
## [0, "zZ"]
ALPHABET = [*"0".."9", *"a".."z", *"A".."Z"].freeze
encoded = ""
number = id
loop do
  number, remainder = number.divmod(62)
  encoded.prepend(ALPHABET[remainder])
  break if number.zero?
end
decoded = code.chars.reduce(0) { |sum, char| sum * 62 + ALPHABET.index(char) }
"#{encoded} #{decoded}"

## validate_signup(params jsonb) RETURNS jsonb
## [{"age": "17", "email": "bad", "terms": false}]
## [{"age": 30, "name": "Ann", "email": "a@b.co", "terms": true}]
errors = Hash.new { |hash, key| hash[key] = [] }
%w[name email].each do |field|
  errors[field] << "can't be blank" if params[field].blank?
end
errors["email"] << "is invalid" unless params["email"].to_s.match?(/\A[^@\s]+@[^@\s]+\.\w+\z/)
age = Integer(params["age"], exception: false)
errors["age"] << "must be 18 or over" if age.nil? || age < 18
errors["terms"] << "must be accepted" unless params["terms"] == true
messages = errors.flat_map { |field, list| list.map { |text| "#{field.humanize} #{text}" } }
{ valid: errors.empty?, errors: errors, messages: messages }

## haversine(points jsonb) RETURNS float8
## [[{"lat": 51.5, "lng": -0.12}, {"lat": 48.85, "lng": 2.35}, {"lat": 52.52, "lng": 13.4}]]
EARTH_KM = 6371.0
def radians(degrees) = degrees * Math::PI / 180
distance = points.each_cons(2).sum do |from, to|
  d_lat = radians(to["lat"] - from["lat"])
  d_lng = radians(to["lng"] - from["lng"])
  a = Math.sin(d_lat / 2)**2 +
      Math.cos(radians(from["lat"])) * Math.cos(radians(to["lat"])) * Math.sin(d_lng / 2)**2
  2 * EARTH_KM * Math.asin(Math.sqrt(a))
end
distance.round(1)

## build_order(graph jsonb) RETURNS text[]
## [{"db": [], "app": ["db", "lib"], "lib": ["db"]}]
## [{"a": ["b"], "b": ["a"]}]
pending = graph.to_h { |name, needs| [name, needs.map(&:to_s)] }
order = []
until pending.empty?
  ready = pending.select { |_, needs| (needs - order).empty? }.keys.sort
  raise "cycle among #{pending.keys.join(", ")}" if ready.empty?
  ready.each do |name|
    order << name
    pending.delete(name)
  end
end
order

## parse_log(lines text[]) RETURNS jsonb
## [["GET /a 200 12ms", "POST /b 500 340ms", "junk", "GET /a 404 8ms"]]
pattern = /\A(?<verb>[A-Z]+) (?<path>\S+) (?<status>\d{3}) (?<ms>\d+)ms\z/
entries = lines.filter_map do |line|
  match = pattern.match(line)
  { path: match[:path], status: match[:status].to_i, ms: match[:ms].to_i } if match
end
failed, fine = entries.partition { |entry| entry[:status] >= 400 }
{
  parsed: entries.size,
  error_rate: (100.0 * failed.size / entries.size).round(1),
  slowest: entries.max_by { |entry| entry[:ms] }[:path],
  by_path: entries.pluck(:path).tally,
  fine: fine.length
}

## prorate(price numeric, changed_on date) RETURNS jsonb
## ["29.99", "2024-02-10"]
period_start = changed_on.beginning_of_month
period_end = changed_on.end_of_month
days_in_period = (period_start..period_end).count
days_left = (period_end - changed_on).to_i + 1
amount = (price * days_left / days_in_period).round(2)
{
  cents: (amount * 100).to_i,
  days: days_left,
  renews: (period_end + 1.day).strftime("%B %-d"),
  quarter: "Q#{(changed_on.month - 1) / 3 + 1}"
}

## rpn(expression text) RETURNS float8
## ["3 4 + 2 * 7 /"]
## ["1 +"]
stack = []
expression.split.each do |token|
  case token
  when /\A-?\d+(\.\d+)?\z/ then stack << token.to_f
  when "+", "-", "*", "/"
    raise ArgumentError, "too few operands" if stack.size < 2
    left, right = stack.pop(2)
    stack << case token
             when "+" then left + right
             when "-" then left - right
             when "*" then left * right
             else left / right
             end
  else raise ArgumentError, "bad token #{token.inspect}"
  end
end
stack.first

## route_event(event jsonb) RETURNS text
## [{"data": {"amount": 500, "currency": "usd"}, "type": "charge.succeeded"}]
## [{"data": {"reason": "fraud"}, "type": "charge.refunded"}]
## [{"type": "ping"}]
case event.deep_symbolize_keys
in { type: "charge.succeeded", data: { amount: Integer => amount, currency: } } if amount > 0
  "paid #{format("%.2f", amount / 100.0)} #{currency.upcase}"
in { type: "charge.refunded", data: { reason: String => reason } }
  "refunded: #{reason}"
in { type: String => type }
  "ignored #{type}"
else
  "malformed"
end

## feature_bucket(user_id bigint, flag text, rollout int) RETURNS jsonb
## [42, "new_checkout", 50]
key = [flag, user_id].join(":")
digest = Digest::SHA256.hexdigest(key)
bucket = digest[0, 8].to_i(16) % 100
variants = %i[control treatment_a treatment_b]
enabled = bucket < rollout
result = { flag: flag, enabled: enabled }
result[:variant] = variants[bucket % variants.length] if enabled
result[:token] = Base64.urlsafe_encode64(key, padding: false)
result[:label] = flag.humanize
result

## allocate_stock(wanted int, stock jsonb) RETURNS jsonb
## [12, [{"qty": 5, "site": "b", "expires": "2025-03-01"}, {"qty": 10, "site": "a", "expires": "2025-01-01"}]]
## [99, []]
remaining = wanted
picks = []
stock.sort_by { |lot| Date.parse(lot["expires"]) }.each do |lot|
  break if remaining <= 0
  take = [lot["qty"], remaining].min
  picks << { site: lot["site"], quantity: take }
  remaining -= take
end
status = remaining.positive? ? :backordered : :allocated
{ status: status, picks: picks, short: remaining }

## opening_hours(at timestamptz, zone text) RETURNS text
## ["2024-07-05T22:30:00+00:00", "America/New_York"]
## ["2024-07-03T09:15:00+00:00", "Europe/Berlin"]
local = at.in_time_zone(zone)
opens = local.change(hour: 9)
closes = local.change(hour: 17, min: 30)
if local.on_weekday? && local.between?(opens, closes)
  minutes = ((closes - local) / 60).round
  "open for #{minutes} more minutes"
else
  upcoming = local < opens ? opens : opens + 1.day
  upcoming += 1.day while upcoming.on_weekend?
  "opens #{upcoming.strftime("%A at %H:%M")}"
end
