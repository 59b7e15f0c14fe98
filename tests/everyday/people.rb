## display_name(person jsonb) RETURNS text
## [{"nick": " ", "email": "jo.ann_lee@x.io", "last_name": null}]
## [{"title": "dr", "last_name": "o'hara", "first_name": "MARY"}]
nickname = person["nick"].to_s.strip
return nickname if nickname.present?
names = person.values_at("first_name", "last_name").compact_blank
if names.empty?
  names = person["email"][/\A[^@]+/].split(/[._]/)
end
full = names.map { |name| name.downcase.gsub(/\b[a-z]/, &:upcase) }.join(" ")
title = person["title"]&.capitalize
full.prepend("#{title}. ") if title
full

## bowling(rolls int[]) RETURNS int
## [[10, 7, 3, 9, 0, 10, 0, 8, 8, 2, 0, 6, 10, 10, 10, 8, 1]]
position = 0
frames = 10.times.collect do
  if rolls[position] == 10
    score = rolls[position, 3].sum
    position += 1
  else
    pins = rolls[position..position + 1].sum
    score = pins == 10 ? pins + rolls.fetch(position + 2, 0) : pins
    position += 2
  end
  score
end
frames.sum

## order_errors(order_json jsonb) RETURNS text[]
## [{"lines": [{"qty": 0, "sku": "A"}, {"qty": 2}, {"qty": 1.5, "sku": "A"}]}]
## [{}]
problems = []
lines = order_json["lines"]
unless lines.is_a?(Array) && lines.any?
  return ["lines must be a non-empty list"]
end
lines.each.with_index(1) do |line, number|
  missing = %w[sku qty] - line.keys
  problems.concat(missing.map { |key| "line #{number}: #{key} is missing" })
  quantity = line["qty"]
  problems << "line #{number}: bad quantity #{quantity.inspect}" unless quantity.is_a?(Integer) && quantity.positive?
end
repeated = lines.filter_map { |line| line["sku"] }.tally.filter { |_, n| n > 1 }.keys
problems << "repeated: #{repeated.join(", ")}" unless repeated.empty?
problems

## fiscal_period(day date, start_month int) RETURNS jsonb
## ["2024-02-29", 4]
## ["2024-10-01", 10]
year_start = Date.new(day.month >= start_month ? day.year : day.year - 1, start_month, 1)
months_in = (day.year * 12 + day.month) - (year_start.year * 12 + year_start.month)
quarter_start = year_start >> (months_in / 3 * 3)
quarter_end = (quarter_start >> 3) - 1
{
  label: "FY#{(year_start.year + 1) % 100} Q#{months_in / 3 + 1}",
  from: quarter_start.to_s,
  to: quarter_end.to_s,
  week: day.cweek,
  progress: ((day - quarter_start).to_f / (quarter_end - quarter_start + 1) * 100).round
}

## redact(message text) RETURNS text
## ["card 4111 1111 1111 1111, mail bob@example.com, ssn 123-45-6789"]
RULES = {
  /\b\d{3}-\d{2}-\d{4}\b/ => "[ssn]",
  /[\w.+-]+@[\w-]+\.[\w.]+/ => "[email]"
}
result = message.dup
result.gsub!(/\b(?:\d{4}[ -]?){3}(\d{4})\b/) { "****#{$1}" }
RULES.each do |pattern, label|
  result.gsub!(pattern, label)
end
result

## knapsack(weights int[], prices int[], capacity int) RETURNS text
## [[3, 4, 5, 2], [30, 50, 60, 15], 8]
table = Array.new(weights.size + 1) { Array.new(capacity + 1, 0) }
weights.each_with_index do |weight, i|
  0.upto(capacity) do |room|
    skip = table[i][room]
    table[i + 1][room] = weight > room ? skip : [skip, table[i][room - weight] + prices[i]].max
  end
end
room = capacity
chosen = weights.size.downto(1).select do |i|
  taken = table[i][room] != table[i - 1][room]
  room -= weights[i - 1] if taken
  taken
end
"#{table[-1][-1]} from #{chosen.sort}"

## breadcrumbs(path text) RETURNS jsonb
## ["/admin/user_groups/42/edit?tab=1"]
segments = path.split("?").first.split("/").reject(&:blank?)
crumbs = [{ label: "Home", href: "/" }]
segments.each_with_index do |segment, index|
  label = if segment.match?(/\A\d+\z/)
            "#{segments[index - 1].singularize.humanize} ##{segment}"
          else
            segment.titleize
          end
  crumbs << { label:, href: "/" + segments[0..index].join("/") }
end
crumbs.last[:href] = nil
crumbs

## rate_limited(hits timestamptz[], now timestamptz) RETURNS jsonb
## [["2024-01-01T10:00:10+00:00", "2024-01-01T10:00:40+00:00", "2024-01-01T10:00:50+00:00", "2024-01-01T09:00:00+00:00"], "2024-01-01T10:01:00+00:00"]
LIMITS = [[1.minute, 3], [1.hour, 100]].freeze
LIMITS.each do |window, allowed|
  recent = hits.select { |hit| hit > now - window }
  next if recent.size < allowed
  wait = (recent.min + window - now).ceil
  return { allowed: false, retry_after: wait }
end
{
  allowed: true,
  last_hit: hits.max&.iso8601
}

## caesar(text text, shift int) RETURNS text
## ["Hello, World!", 3]
lower = ("a".."z").to_a
rotated = lower.rotate(shift)
from = lower.join + lower.join.upcase
to = rotated.join + rotated.join.upcase
cipher = text.tr(from, to)
counts = cipher.downcase.each_char.select { |char| char =~ /[a-z]/ }.tally
common, times = counts.max_by { |_, count| count }
groups = cipher.delete("^A-Za-z").upcase.chars.each_slice(5).map(&:join)
summary = "#{common}x#{times}"
"#{groups.join(" ")} #{summary}"

## fifo_cost(moves jsonb) RETURNS bigint
## [[{"qty": 10, "cost": 5}, {"qty": 5, "cost": 7}, {"qty": -12}]]
lots = []
cost_of_sales = 0
moves.each do |move|
  quantity = move["qty"].to_i
  next lots << { quantity: quantity, cost: move["cost"].to_i } if quantity.positive?
  needed = -quantity
  while needed > 0
    lot = lots.first or raise "out of stock"
    used = [lot[:quantity], needed].min
    cost_of_sales += used * lot[:cost]
    needed -= used
    lot[:quantity] -= used
    lots.shift if lot[:quantity].zero?
  end
end
cost_of_sales

## compress_ids(ids int[]) RETURNS text
## [[7, 1, 2, 3, 5, 8, 9, 10, 3]]
## [[]]
runs = ids.uniq.sort.each_with_object([]) do |id, acc|
  if acc.last&.last == id - 1
    acc.last << id
  else
    acc << [id]
  end
end
labels = runs.map do |run|
  run.one? ? run.first.to_s : "#{run.first}..#{run.last}"
end
labels.join(",").presence || "(none)"

## nps(answers int[]) RETURNS jsonb
## [[10, 9, 8, 3, null, 7, 10]]
valid = answers.compact.grep(0..10)
groups = valid.group_by do |answer|
  case answer
  when 9.. then :promoters
  when 7, 8 then :passives
  else :detractors
  end
end
counts = %i[promoters passives detractors].index_with { |name| groups[name]&.size || 0 }
score = (counts[:promoters] - counts[:detractors]) * 100.0 / valid.size
counts.merge(score: score.round, skipped: answers.count(nil))

## sanitize_filename(name text, existing text[]) RETURNS text
## ["../My Résumé (final).PDF", ["my_resume_final.pdf"]]
extension = File.extname(name).downcase
stem = File.basename(name, ".*")
stem = stem.parameterize(separator: "_").first(50)
stem = "file" if stem.empty?
raise ArgumentError, "type not allowed" unless extension.in?(%w[.pdf .png .jpg])
taken = existing.to_set
return stem + extension unless taken.include?(stem + extension)
copy = (2..).find { |n| taken.exclude?("#{stem}_#{n}#{extension}") }
name = "#{stem}_#{copy}"
name + extension

## shortest_route(edges jsonb, origin text, goal text) RETURNS text
## [[["a", "b", 4], ["a", "c", 1], ["c", "b", 1], ["b", "d", 2]], "a", "d"]
neighbours = Hash.new { |hash, key| hash[key] = [] }
edges.each { |from, to, cost| neighbours[from.to_s] << [to.to_s, cost.to_i] }
distance = { origin => 0 }
previous = {}
open = [origin]
while (node = open.min_by { |name| distance[name] })
  open.delete(node)
  neighbours[node].each do |other, cost|
    next if distance.key?(other) && distance[other] <= distance[node] + cost
    distance[other] = distance[node] + cost
    previous[other] = node
    open |= [other]
  end
end
route = [goal]
route.unshift(previous[route.first]) while previous.key?(route.first)
"#{route.join(" > ")} (#{distance[goal]})"

## recurrences(first_at timestamptz, rule text, amount int) RETURNS text[]
## ["2024-01-31T09:00:00+00:00", "monthly", 3]
## ["2024-01-31T09:00:00+00:00", "weekdays", 4]
occurrences = (0..).lazy.map do |n|
  case rule
  when "daily", "weekdays" then first_at + n.days
  when "weekly" then first_at + n.weeks
  when "monthly" then first_at.advance(months: n)
  else raise ArgumentError, "unknown rule: #{rule}"
  end
end
occurrences
  .reject { |time| rule == "weekdays" && time.on_weekend? }
  .first(amount)
  .map { |time| time.strftime("%a %F") }

## text_table(rows jsonb) RETURNS text
## [[{"qty": 12, "name": "Tea"}, {"qty": 3, "name": "Coffee beans"}]]
columns = rows.first.keys
cells = rows.map { |row| columns.map { |column| row[column].to_s } }
widths = ([columns] + cells).transpose.map { |column| column.map(&:length).max }
line = lambda do |values|
  values.zip(widths).map { |value, width| value.ljust(width) }.join(" | ").rstrip
end
output = []
output << line.call(columns.map(&:upcase))
output << widths.map { |width| "-" * width }.join("-+-")
cells.each { |values| output << line.call(values) }
output.join("\n")

## discount_stack(price numeric, rules jsonb) RETURNS numeric
## ["80.00", [{"type": "fixed", "value": 5}, {"type": "percent", "value": 12.5, "priority": 1}]]
ordered = rules.sort_by { |rule| rule["priority"] || 99 }
final = ordered.reduce(price) do |current, rule|
  value = rule["value"].to_d
  case rule["type"]
  when "percent" then current - (current * value / 100).round(2, half: :even)
  when "fixed" then current - value
  else current
  end
end
final.clamp(price * BigDecimal("0.5"), price).truncate(2)

## user_agent(agent text) RETURNS jsonb
## ["Mozilla/5.0 (iPhone; CPU iPhone OS 17_1 like Mac OS X) Version/17.1 Mobile Safari/604.1"]
## ["curl/8.1"]
BROWSERS = [["Edge", /Edg\/([\d.]+)/], ["Chrome", /Chrome\/([\d.]+)/], ["Safari", /Version\/([\d.]+).*Safari/]]
info = { browser: "Other", version: nil, mobile: agent.include?("Mobile") }
BROWSERS.each do |name, pattern|
  if (match = agent.match(pattern))
    info[:browser] = name
    info[:version] = match[1].to_i
    break
  end
end
info[:bot] = true if agent.match?(/bot|curl|spider/i)
info.compact

## sieve(upper int) RETURNS jsonb
## [30]
prime = [true] * (upper + 1)
prime[0] = prime[1] = false
2.upto(Integer.sqrt(upper)) do |n|
  next unless prime[n]
  (n * n).step(upper, n) { |multiple| prime[multiple] = false }
end
primes = prime.each_index.select { |n| prime[n] }
twins = primes.each_cons(2).select { |a, b| b - a == 2 }
gaps = primes.each_cons(2).map { |a, b| b - a }
{ count: primes.length, twins: twins, widest: gaps.max }

## canonical_url(url text) RETURNS text
## ["HTTPS://Example.com:443/a//b/?utm_source=x&b=2&a=1#top"]
base, _, _fragment = url.partition("#")
base, query_string = base.split("?", 2)
scheme, rest = base.split("://", 2)
host, slash, path = rest.partition("/")
host = host.downcase.delete_suffix(":443")
path = (slash + path).squeeze("/").chomp("/")
pairs = query_string.to_s.split("&").map { |pair| pair.split("=", 2) }
kept = pairs.reject { |key, _| key.start_with?("utm_") }.sort
result = "#{scheme.downcase}://#{host}#{path}"
result << "?" << kept.map { |pair| pair.join("=") }.join("&") if kept.any?
result

## seat_block(seat_rows text[], party int) RETURNS text
## [["XX..X.", "X....X"], 3]
## [["XX"], 1]
candidates = seat_rows.each_with_index.flat_map do |seats, row|
  (0..seats.size - party).filter_map do |start|
    next unless seats[start, party] == "." * party
    centre = (start + party / 2.0 - seats.size / 2.0).abs
    { row: row, start: start, centre: centre }
  end
end
best = candidates.min_by { |candidate| [candidate[:centre], candidate[:row]] }
return "sold out" if best.nil?
letter = ("A".."Z").to_a[best[:row]]
Array.new(party) { |i| "#{letter}#{best[:start] + i + 1}" }.join(" ")

## mrr_movement(last_month jsonb, this_month jsonb) RETURNS jsonb
## [{"a": 100, "b": 50, "c": 20}, {"a": 120, "c": 10, "d": 70}]
movement = Hash.new(0)
(last_month.keys + this_month.keys).uniq.each do |customer|
  before = last_month.fetch(customer, 0)
  after = this_month.fetch(customer, 0)
  kind = if before.zero? then :new
         elsif after.zero? then :churn
         elsif after > before then :expansion
         elsif after < before then :contraction
         end
  movement[kind] += after - before if kind
end
movement[:net] = movement.values.sum
movement

## binary_search(sorted int[], wanted int) RETURNS text
## [[1, 3, 5, 7, 9, 11], 7]
## [[1, 3], 2]
low, high = 0, sorted.length - 1
steps = 0
found = while low <= high
  steps += 1
  middle = (low + high) / 2
  case sorted[middle] <=> wanted
  when 0 then break middle
  when -1 then low = middle + 1
  else high = middle - 1
  end
end
nearest = sorted.bsearch { |value| value >= wanted }
found ? "at #{found} after #{steps} #{"step".pluralize(steps)}" : "absent, next is #{nearest.inspect}"

## env_file(content text) RETURNS jsonb
## ["# c\nA=1\nexport B=\"x y\"\n\nC=${A}-${NOPE}\nDEBUG=true\n"]
variables = {}
content.lines.map(&:strip).each do |line|
  next if line.empty? || line.start_with?("#")
  name, value = line.delete_prefix("export ").split("=", 2)
  value = value[1...-1] if value.start_with?('"') && value.end_with?('"')
  variables[name] = value.gsub(/\$\{(\w+)\}/) { variables.fetch($1, "") }
end
variables.transform_values do |value|
  case value
  when /\A\d+\z/ then value.to_i
  when "true", "false" then value == "true"
  else value
  end
end

## overlap_hours(a_from timestamptz, a_to timestamptz, b_from timestamptz, b_to timestamptz) RETURNS text
## ["2024-01-01T09:00:00+00:00", "2024-01-01T17:00:00+00:00", "2024-01-01T15:30:00+00:00", "2024-01-02T01:00:00+00:00"]
first = a_from..a_to
second = b_from..b_to
raise ArgumentError, "ends before it starts" if [first, second].any? { |span| span.end < span.begin }
return "no overlap" unless first.overlaps?(second)
from = [a_from, b_from].max
to = [a_to, b_to].min
hours = (to - from) / 1.hour
whole = first.cover?(second) ? " (contained)" : ""
label = from.strftime("%l:%M %p").strip
"#{hours.round(2)}h from #{label}#{whole}"

## vote_runoff(ballots jsonb) RETURNS text
## [[["a", "b"], ["b", "a"], ["c", "b"], ["a"], ["b", "c"]]]
remaining = ballots.flatten.uniq
rounds = 0
loop do
  rounds += 1
  firsts = ballots.map { |ballot| ballot.find { |name| remaining.include?(name) } }.compact
  counts = remaining.to_h { |name| [name, firsts.count(name)] }
  leader, votes = counts.max_by(&:last)
  return "#{leader} wins in round #{rounds}" if votes * 2 > firsts.size
  loser = counts.min_by { |name, count| [count, name] }.first
  remaining -= [loser]
end

## gravatar(email text, size int) RETURNS text
## [" Ann@Example.com ", 4000]
DEFAULTS = { d: "identicon", r: "g" }.freeze
def digest_of(address)
  Digest::MD5.hexdigest(address.strip.downcase)
end
options = DEFAULTS.merge(s: size.clamp(1, 2048))
hash = digest_of(email)
hue = hash[0..1].to_i(16) * 360 / 255
path = "/avatar/#{hash}"
query_string = options.to_query
"#{path}?#{query_string}#h#{hue}"

## installments(total numeric, count int, first_due date) RETURNS jsonb
## ["100.00", 3, "2024-01-31"]
raise ArgumentError, "count must be positive" unless count.positive?
cents = (total * 100).round
base, extra = cents.divmod(count)
(0...count).map do |index|
  amount = base + (index < extra ? 1 : 0)
  due = first_due.next_month(index)
  due = due.next_weekday if due.on_weekend?
  {
    number: index + 1,
    cents: amount,
    due: due.to_s
  }
end

## diff_lines(old_text text, new_text text) RETURNS text[]
## ["a\nb\nc\nd", "a\nc\nd\ne"]
old_lines, new_lines = [old_text, new_text].map { |text| text.split("\n") }
output = []
i = j = 0
while i < old_lines.size || j < new_lines.size
  if old_lines[i] == new_lines[j]
    output << "  #{old_lines[i]}"
    i += 1
    j += 1
  elsif i < old_lines.size && !new_lines[j..].include?(old_lines[i])
    output << "- #{old_lines[i]}"
    i += 1
  else
    output << "+ #{new_lines[j]}"
    j += 1
  end
end
output

## bmi(height_cm float8, weight_kg float8, unit text) RETURNS text
## [180.0, 81.5, "metric"]
## [null, 70.0, "metric"]
return "unknown" if [height_cm, weight_kg].any?(&:nil?)
weight_kg *= 0.453592 if unit == "imperial"
index = weight_kg / (height_cm / 100)**2
category = {
  18.5 => "underweight",
  25 => "normal",
  30 => "overweight"
}.find { |limit, _| index < limit }
name = category ? category[1] : "obese"
sprintf("%<index>.1f (%<name>s)", index: index, name: name)

## flags_from_mask(mask int, grant_names text[]) RETURNS jsonb
## [5, ["admin", "bogus"]]
FLAGS = %w[read write delete admin].freeze
unknown, known = grant_names.partition { |name| FLAGS.exclude?(name) }
known.each { |name| mask |= 1 << FLAGS.index(name) }
enabled = FLAGS.select.with_index { |_, bit| mask[bit] == 1 }
{
  mask: mask,
  binary: mask.to_s(2).rjust(FLAGS.size, "0"),
  enabled: enabled,
  unknown: unknown.presence
}

## funnel(events jsonb, steps text[]) RETURNS text[]
## [[{"e": "view", "u": 1}, {"e": "view", "u": 2}, {"e": "cart", "u": 1}, {"e": "pay", "u": 3}], ["view", "cart", "pay"]]
users_by_step = events.each_with_object(Hash.new { |h, k| h[k] = Set.new }) do |event, index|
  index[event["e"]] << event["u"]
end
survivors = nil
top = nil
steps.map do |step|
  users = users_by_step[step]
  survivors = survivors ? survivors & users : users
  top ||= survivors.size
  "#{step}: #{survivors.size} (#{top.zero? ? 0 : survivors.size * 100 / top}%)"
end

## tokenize(source text) RETURNS jsonb
## ["price >= 10.5 and name = 'a b'"]
tokens = []
rest = source.strip
until rest.empty?
  type, text =
    case rest
    when /\A\d+(?:\.\d+)?/ then [:number, $&]
    when /\A'([^']*)'/ then [:string, $1]
    when /\A\w+/ then [:word, $~[0]]
    when /\A[<>=!]+/ then [:operator, $&]
    else raise ArgumentError, "unexpected #{rest[0].inspect}"
    end
  tokens << [type, text]
  rest = $'.lstrip
end
tokens

## easter(year int) RETURNS text
## [2024]
## [2038]
a = year % 19
b, c = year.divmod(100)
d, e = b.divmod(4)
g = (8 * b + 13) / 25
h = (19 * a + b - d - g + 15) % 30
i, k = c.divmod(4)
l = (32 + 2 * e + 2 * i - h - k) % 7
m = (a + 11 * h + 19 * l) / 433
month = (h + l - 7 * m + 90) / 25
sunday = Date.new(year, month, (h + l - 7 * m + 33 * month + 19) % 32)
"#{sunday.strftime("%B")} #{sunday.day.ordinalize}, Good Friday #{sunday.prev_day(2)}"

## settings_for(defaults jsonb, account jsonb, member jsonb) RETURNS jsonb
## [{"ui": {"lang": "en", "theme": "light"}, "limit": 10}, {"ui": {"theme": "dark"}, "locked": ["limit"]}, {"ui": {"lang": "de"}, "limit": 99}]
locked = account.fetch("locked", [])
layers = [defaults, account.except("locked"), member.except(*locked)]
merged = layers.compact.inject({}) { |result, layer| result.deep_merge(layer) }
merged["ui"] ||= {}
merged["ui"]["rtl"] = %w[ar he].include?(merged.dig("ui", "lang"))
overridden = member.keys & locked
if overridden.any?
  merged["warnings"] = overridden.map { |key| "#{key} is locked" }
end
merged

## histogram(samples numeric[], bins int) RETURNS text[]
## [["1.0", "2.5", "2.75", "9.0", "10.0"], 3]
low, high = samples.minmax
width = (high - low) / bins
counts = Array.new(bins, 0)
samples.each do |sample|
  bin = ((sample - low) / width).floor
  counts[[bin, bins - 1].min] += 1
end
counts.map.with_index do |count, bin|
  from = (low + width * bin).to_f
  "#{from.round(1).to_s.rjust(5)} #{"*" * count}"
end

## spam_score(subject text, body text) RETURNS jsonb
## ["FREE MONEY!!!", "Click http://a.example http://b.example now, winner"]
checks = {
  shouting: subject.count("A-Z") > subject.length / 2,
  exclaims: subject.include?("!!"),
  links: body.scan("http").length >= 2,
  words: %w[winner prize viagra].any? { |word| body.downcase.include?(word) },
  empty: body.strip.empty?
}
weights = { shouting: 1.5, exclaims: 0.5, links: 2.0, words: 3.0 }
weights.default = 1.0
failed = checks.select { |_, hit| hit }.keys
score = failed.sum { |name| weights[name] }
{ spam: score >= 5, score: score, reasons: failed }

## org_chart(staff jsonb) RETURNS text
## [[{"id": 1, "name": "Ada"}, {"id": 2, "boss": 1, "name": "Cy"}, {"id": 3, "boss": 1, "name": "Bo"}, {"id": 4, "boss": 3, "name": "Di"}]]
by_id = staff.index_by { |person| person["id"] }
chains = staff.map do |person|
  chain = [person["name"]]
  boss = by_id[person["boss"]]
  while boss
    chain.unshift(boss["name"])
    boss = by_id[boss["boss"]]
  end
  chain
end
chains.sort.map { |chain| "  " * (chain.size - 1) + chain.last }.join("\n")

## parking_fee(entered timestamptz, left_at timestamptz, member boolean) RETURNS numeric
## ["2024-06-07T22:10:00+00:00", "2024-06-08T01:05:00+00:00", true]
GRACE = 15.minutes
return 0 if left_at - entered <= GRACE
fee = 0.to_d
hour = entered
while hour < left_at
  night = hour.hour >= 23 || hour.hour < 6
  fee += night ? "0.50".to_d : 2
  hour += 1.hour
end
fee *= 0.9 if member
[fee, 20].min.ceil(1)

## lru(requests text[], capacity int) RETURNS text
## [["a", "b", "a", "c", "b", "d", "a"], 2]
cache = {}
hits = misses = 0
requests.each_with_index do |key, time|
  if cache.key?(key)
    hits += 1
    cache.delete(key)
  else
    misses += 1
    cache.shift if cache.size >= capacity
  end
  cache[key] = time
end
"#{hits} hits, #{misses} misses, holding #{cache}"
