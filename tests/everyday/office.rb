## normalize_phone(raw text, country text) RETURNS text
## ["(020) 7946-0958 ext. 12", "GB"]
## ["+1 555 010 9999", null]
## ["12", "US"]
PREFIXES = { "US" => "1", "GB" => "44", "DE" => "49" }.freeze
number, extension = raw.split(/\s*(?:ext\.?|x)\s*/i, 2)
international = number.strip.start_with?("+")
digits = number.tr("^0-9", "")
return nil unless digits.length.between?(7, 15)
unless international
  prefix = PREFIXES[country] or raise ArgumentError, "unknown country"
  digits = prefix + digits.sub(/^0+/, "")
end
["+#{digits}", extension].compact.join(";ext=")

## iban_valid(iban text) RETURNS boolean
## ["GB82 WEST 1234 5698 7654 32"]
## ["GB82 WEST 1234 5698 7654 33"]
compact = iban.upcase.delete(" ")
return false unless compact =~ /\A[A-Z]{2}\d{2}[A-Z0-9]{11,30}\z/
rearranged = compact[4..] + compact[0, 4]
remainder = 0
rearranged.each_char do |char|
  value = char.to_i(36)
  remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97
end
valid = remainder == 1
valid

## timesheet(entries jsonb) RETURNS jsonb
## [[{"in": "09:00", "day": "mon", "out": "18:30"}, {"in": "22:00", "day": "tue", "out": "02:15"}, {"in": "19:00", "day": "mon", "out": "20:00"}]]
def minutes(clock)
  hours, mins = clock.split(":").map(&:to_i)
  hours * 60 + mins
end
per_day = Hash.new(0)
entries.each do |entry|
  worked = minutes(entry["out"]) - minutes(entry["in"])
  worked += 24 * 60 if worked.negative?
  per_day[entry["day"]] += worked
end
overtime = per_day.values.sum { |total| [total - 480, 0].max }
{ days: per_day.transform_values { |total| (total / 60.0).round(2) }, overtime: overtime }

## grade_report(scores int[]) RETURNS text
## [[95, 82, 67, 88, 40, 71]]
## [[]]
return "no scores" if scores.blank?
bands = { "A" => 90.., "B" => 80...90, "C" => 65...80 }
grades = scores.map do |score|
  bands.find { |_, range| range.cover?(score) }&.first || "F"
end
histogram = grades.tally.sort.map { |grade, count| "#{grade}: #{"#" * count}" }
average = scores.sum.fdiv(scores.size)
<<~REPORT
  Average: #{average.round(1)}
  #{histogram.join("\n")}
REPORT

## human_size(bytes bigint) RETURNS text
## [1536]
## [999]
## [5368709120]
units = %w[B KB MB GB TB]
size = bytes.to_f
unit = units.shift
while size >= 1024 && units.any?
  size /= 1024
  unit = units.shift
end
text = size == size.floor ? size.to_i.to_s : "%.1f" % size
suffix = " #{unit}"
text + suffix

## flatten_settings(settings jsonb) RETURNS text[]
## [{"a": {"b": 1, "c": {"d": true}}, "e": [1, 2], "f": null}]
pending = [["", settings]]
lines = []
while (item = pending.shift)
  prefix, node = item
  node.each do |key, value|
    path = prefix.empty? ? key : "#{prefix}.#{key}"
    if value.is_a?(Hash)
      pending << [path, value]
    else
      lines << "#{path}=#{value.to_json}"
    end
  end
end
lines.sort

## sessions(times timestamptz[]) RETURNS jsonb
## [["2024-01-01T10:00:00+00:00", "2024-01-01T10:10:00+00:00", "2024-01-01T12:00:00+00:00"]]
result = []
current = nil
times.sort.each do |time|
  if current.nil? || time - current[:last] > 30.minutes
    current = { first: time, last: time, hits: 0 }
    result << current
  end
  current[:last] = time
  current[:hits] += 1
end
result.map { |session| { hits: session[:hits], seconds: (session[:last] - session[:first]).to_i } }

## next_state(state text, event text, paid boolean) RETURNS text
## ["draft", "submit", false]
## ["review", "approve", false]
## ["review", "approve", true]
## ["done", "submit", true]
TRANSITIONS = {
  "draft" => { "submit" => "review" },
  "review" => { "approve" => "done", "reject" => "draft" }
}.freeze
target = TRANSITIONS.dig(state, event)
if target.nil?
  allowed = TRANSITIONS.fetch(state, {}).keys
  return "cannot #{event}; try #{allowed.any? ? allowed.to_sentence(two_words_connector: " or ") : "nothing"}"
end
return state if target == "done" && !paid
target

## mentions(body text) RETURNS jsonb
## ["Hey @Ann and @bo_b, see #Ruby #ruby https://x.io/a#b mail a@b.co"]
without_links = body.gsub(%r{https?://\S+}, "")
users = without_links.scan(/(?<!\w)@(\w+)/).flatten.map(&:downcase).uniq
tags = without_links.scan(/#(\w+)/).map(&:first).uniq(&:downcase)
links = body.scan(%r{https?://\S+})
words = without_links.split.size
{
  "users" => users,
  "tags" => tags,
  "links" => links.count,
  "minutes" => (words / 200.0).ceil
}

## moving_average(series float8[], span int) RETURNS float8[]
## [[1.0, 2.0, 4.5, null, 8.0], 3]
last_seen = 0.0
filled = series.map do |value|
  last_seen = value unless value.nil?
  last_seen
end
window = []
filled.map do |value|
  window.push(value)
  window.shift if window.length > span
  (window.reduce(:+) / window.length).round(3)
end

## make_change(cents int, coins int[]) RETURNS jsonb
## [63, [1, 5, 10, 21, 25]]
## [3, [2]]
best = Array.new(cents + 1)
best[0] = []
(1..cents).each do |amount|
  options = coins.filter_map do |coin|
    best[amount - coin] + [coin] if coin <= amount && best[amount - coin]
  end
  best[amount] = options.min_by(&:length)
end
answer = best[cents]
answer ? answer.tally : { error: "impossible" }

## ip_in_range(ip text, cidr text) RETURNS boolean
## ["198.51.100.7", "198.51.100.0/24"]
## ["203.0.113.9", "198.51.100.0/24"]
to_number = lambda do |address|
  octets = address.split(".").map { |part| Integer(part, 10) }
  raise ArgumentError, "bad address" unless octets.size == 4 && octets.all?(0..255)
  octets.inject { |number, octet| (number << 8) | octet }
end
base, bits = cidr.split("/")
bits = (bits || 32).to_i
mask = ((1 << bits) - 1) << (32 - bits)
(to_number[ip] & mask) == (to_number[base] & mask)

## pivot(rows jsonb) RETURNS text
## [[{"q": "Q1", "amt": 5, "region": "EU"}, {"q": "Q2", "amt": 7, "region": "EU"}, {"q": "Q1", "amt": 1, "region": "US"}]]
table = Hash.new { |hash, region| hash[region] = Hash.new(0) }
rows.each { |row| table[row["region"]][row["q"]] += row["amt"] }
quarters = rows.map { |row| row["q"] }.uniq.sort
header = ["region", *quarters, "total"].join(",")
lines = table.map do |region, cells|
  amounts = quarters.map { |quarter| cells[quarter] }
  [region, *amounts, amounts.sum].join(",")
end
([header] + lines).join("\n")

## retry_at(failed_at timestamptz, attempts int, error text) RETURNS timestamptz
## ["2024-05-01T10:00:00+00:00", 3, "Timeout"]
## ["2024-05-01T10:00:00+00:00", 30, "Timeout"]
## ["2024-05-01T10:00:00+00:00", 1, "RateLimited: retry after 90"]
MAX_ATTEMPTS = 25
return if attempts >= MAX_ATTEMPTS
delay =
  if error =~ /retry after (\d+)/
    $1.to_i
  else
    (attempts**4) + 15
  end
delay = delay.clamp(30, 1.hour.to_i)
failed_at + delay.seconds

## hex_color(color text, amount float8) RETURNS text
## ["#3a7", 0.25]
## ["#FF8800", -0.5]
hex = color.delete_prefix("#")
hex = hex.chars.map { |digit| digit * 2 }.join if hex.length == 3
channels = hex.scan(/../).map { |pair| pair.hex }
adjusted = channels.map do |channel|
  target = amount.positive? ? 255 : 0
  (channel + (target - channel) * amount.abs).round
end
red, green, blue = adjusted
dark = 0.299 * red + 0.587 * green + 0.114 * blue < 128
"##{adjusted.map { |channel| "%02x" % channel }.join} #{dark ? "dark" : "light"}"

## camelize_keys(payload jsonb) RETURNS jsonb
## [{"user_id": 1, "password": "x", "line_items": [{"unit_price": 5}], "deleted_at": null}]
SECRET = /password|token|secret/
cleaned = payload.compact.to_h do |key, value|
  value = "[FILTERED]" if key.match?(SECRET)
  if value.is_a?(Array)
    value = value.map { |item| item.transform_keys { |name| name.camelize(:lower) } }
  end
  [key.camelize(:lower), value]
end
cleaned["fieldCount"] = cleaned.size
cleaned

## aging_buckets(due_dates date[], amounts numeric[], today date) RETURNS text[]
## [["2024-01-01", "2024-03-01", "2024-04-20"], ["10.5", "20.25", "3.1"], "2024-04-01"]
buckets = { "current" => 0, "1-30" => 0, "31-60" => 0, "60+" => 0 }
due_dates.each_with_index do |due, i|
  late = (today - due).to_i
  key = if late <= 0 then "current"
        elsif late <= 30 then "1-30"
        elsif late <= 60 then "31-60"
        else "60+"
        end
  buckets[key] += amounts[i]
end
buckets.reject { |_, total| total.zero? }.map { |name, total| format("%s: %.2f", name, total) }

## anagram_groups(words text[]) RETURNS text
## [["listen", "Silent", "enlist", "google", "gogole", "cat"]]
groups = words.group_by { |word| word.downcase.chars.sort.join }
interesting = groups.values.select(&:many?)
return "none" if interesting.empty?
largest = interesting.max_by(&:size)
summary = interesting
  .sort_by { |group| -group.size }
  .map { |group| group.map(&:downcase).sort.join("/") }
  .join("; ")
count = interesting.sum(&:length)
"#{summary} (#{count} words, largest #{largest.size})"

## cron_matches(expression text, at timestamptz) RETURNS boolean
## ["*/15 9-17 * * 1,3,5", "2024-07-03T09:30:00+00:00"]
## ["0 0 1 * *", "2024-07-03T09:30:00+00:00"]
fields = expression.split
values = [at.min, at.hour, at.day, at.month, at.wday]
fields.zip(values).all? do |field, value|
  field.split(",").any? do |part|
    case part
    when "*" then true
    when %r{\A\*/(\d+)\z} then (value % $1.to_i).zero?
    when /\A(\d+)-(\d+)\z/ then ($1.to_i..$2.to_i).include?(value)
    else part.to_i == value
    end
  end
end

## shipping_quote(weights float8[], zone text, express boolean) RETURNS jsonb
## [[0.4, 12.0, 9.5, 20.0], "eu", true]
RATES = { domestic: { base: 500, per_kg: 40 }, eu: { base: 900, per_kg: 110 } }
rate = RATES[zone.to_sym] || RATES[:domestic]
parcels = []
weights.sort.reverse_each do |weight|
  parcel = parcels.find { |items| items.sum + weight <= 22 }
  if parcel
    parcel << weight
  else
    parcels << [weight]
  end
end
cost = parcels.sum { |items| rate[:base] + items.sum.ceil * rate[:per_kg] }
cost = (cost * 1.5).round if express
{ parcels: parcels, cost: cost }

## excerpt(body text, term text, radius int) RETURNS text
## ["The <b>quick</b> brown fox jumps over the lazy dog", "FOX", 8]
## ["short", "zzz", 3]
plain = body.gsub(/<[^>]+>/, "").squish
index = plain.downcase.index(term.downcase)
return plain.truncate(radius * 2) unless index
from = [index - radius, 0].max
to = [index + term.length + radius, plain.length].min
snippet = plain[from...to]
snippet = snippet.gsub(/#{Regexp.escape(term)}/i) { |hit| "<mark>#{hit}</mark>" }
prefix = from.positive? ? "…" : ""
suffix = to < plain.length ? "…" : ""
prefix + snippet + suffix

## round_robin(teams text[]) RETURNS text[]
## [["a", "b", "c"]]
players = teams.dup
players << nil if players.size.odd?
rounds = (players.size - 1).times.map do |round|
  half = players.size / 2
  pairs = players.first(half).zip(players.last(half).reverse)
  players = [players[0]] + players[1..].rotate(-1)
  games = pairs.reject { |pair| pair.include?(nil) }
  "R#{round + 1}: " + games.map { |home, away| "#{home} v #{away}" }.join(", ")
end
rounds

## invoice_number(last_number text, today date) RETURNS text
## ["INV-2024-0099", "2024-05-05"]
## ["INV-2023-0412", "2024-01-01"]
## [null, "2024-01-01"]
year = today.year
sequence = 1
if last_number && (match = last_number.match(/\AINV-(?<year>\d{4})-(?<seq>\d+)\z/))
  sequence = match[:seq].to_i + 1 if match[:year].to_i == year
end
body = "#{year}-#{sequence.to_s.rjust(4, "0")}"
check = body.bytes.sum % 26
letter = ("A".ord + check).chr
number = "INV-#{body}"
"#{number}#{letter}"

## similarity(a text, b text) RETURNS float8
## ["night shift", "Nacht shift"]
## ["", ""]
def trigrams(text)
  padded = "  #{text.downcase} "
  (0..padded.length - 3).map { |i| padded[i, 3] }.to_set
end
left = trigrams(a)
right = trigrams(b)
union = left | right
return 0.0 if union.empty?
shared = (left & right).size
(shared.to_f / union.size).round(4)

## free_slots(busy jsonb, length int) RETURNS text[]
## [[[540, 600], [630, 720], [590, 620]], 30]
day_start, day_end = 8 * 60, 13 * 60
clock = ->(minute) { "%d:%02d" % minute.divmod(60) }
cursor = day_start
slots = []
busy.map { |from, to| [from.to_i, to.to_i] }.sort.each do |from, to|
  slots << (cursor...from) if from - cursor >= length
  cursor = [cursor, to].max
end
slots << (cursor...day_end) if day_end - cursor >= length
slots.map { |slot| "#{clock.(slot.begin)}-#{clock.(slot.end)}" }

## tax_due(income numeric, children int) RETURNS numeric
## ["61000.50", 2]
## ["5000", 0]
BRACKETS = [[12_570, 0], [50_270, 20], [125_140, 40], [Float::INFINITY, 45]]
taxable = [income - children * 1000, 0].max
lower = 0
tax = 0
BRACKETS.each do |upper, percent|
  break if taxable <= lower
  slice = [taxable, upper].min - lower
  tax += slice * percent / 100.0
  lower = upper
end
tax.round(2)

## run_length(text text) RETURNS text
## ["aaabccdddd"]
## [""]
encoded = text.chars.chunk_while { |a, b| a == b }.map do |run|
  run.size > 1 ? "#{run.size}#{run.first}" : run.first
end.join
decoded = encoded.gsub(/(\d+)(\D)/) { $2 * $1.to_i }
raise "round trip failed" unless decoded == text
saved = text.size - encoded.size
if saved.positive?
  "#{encoded} (-#{saved})"
else
  text
end

## apply_patch(doc jsonb, operations jsonb) RETURNS jsonb
## [{"n": 1, "old": 2, "tags": ["a"]}, [{"op": "inc", "key": "n"}, {"op": "del", "key": "old"}, {"op": "add", "key": "tags", "value": "b"}, {"op": "set", "key": "x", "value": {"y": 1}}]]
result = doc.deep_dup
operations.each do |operation|
  key, value = operation.values_at("key", "value")
  case operation["op"]
  when "set" then result[key] = value
  when "del" then result.delete(key)
  when "inc" then result[key] = result.fetch(key, 0) + (value || 1)
  when "add" then result[key] = (result[key] || []) | [value]
  else raise ArgumentError, "unknown op"
  end
end
result

## calendar(month date) RETURNS text
## ["2024-02-14"]
first = month.beginning_of_month
cells = Array.new((first.wday + 6) % 7, "  ")
first.upto(month.end_of_month) do |day|
  cells << day.day.to_s.rjust(2)
end
weeks = cells.each_slice(7).map { |week| week.join(" ").rstrip }
title = "#{Date::MONTHNAMES[month.month]} #{month.year}".center(20).rstrip
header = Date::ABBR_DAYNAMES.rotate.map { |name| name[0, 2] }.join(" ")
lines = [title, header, *weeks]
lines.join("\n")

## elo(ratings jsonb, games jsonb) RETURNS jsonb
## [{"ann": 1500, "bob": 1600}, [{"loser": "bob", "winner": "ann"}, {"loser": "cy", "winner": "ann"}]]
K = 32
table = Hash.new(1200).merge(ratings)
games.each do |game|
  winner, loser = game["winner"], game["loser"]
  expected = 1.0 / (1 + 10**((table[loser] - table[winner]) / 400.0))
  change = (K * (1 - expected)).round
  table[winner] += change
  table[loser] -= change
end
table.sort_by { |_, rating| -rating }.to_h

## parse_duration(text text) RETURNS bigint
## ["1h 30m 15s"]
## ["2 weeks"]
multipliers = { "d" => 86_400, "h" => 3600, "m" => 60, "s" => 1 }
begin
  parts = text.scan(/(\d+)\s*([a-z])/)
  raise ArgumentError, "empty" if parts.empty?
  parts.sum { |amount, unit| amount.to_i * multipliers.fetch(unit) }
rescue KeyError, ArgumentError => error
  warn "cannot parse #{text.inspect}: #{error.message}"
  -1
end

## dedupe_contacts(contacts jsonb) RETURNS jsonb
## [[{"name": "Ann", "email": "A.nn+x@gmail.com"}, {"email": "ann@gmail.com", "phone": "1"}, {"name": "Bo", "email": "bo@x.io"}]]
canonical = proc do |email|
  local, domain = email.downcase.split("@")
  local = local.split("+").first.delete(".") if domain == "gmail.com"
  "#{local}@#{domain}"
end
merged = {}
contacts.each do |contact|
  key = canonical.call(contact["email"])
  merged[key] = (merged[key] || {}).merge(contact) { |_, old, _new| old }
end
merged.map { |key, contact| contact.merge("email" => key) }

## percentiles(latencies int[]) RETURNS jsonb
## [[12, 7, 300, 45, 19, 22, 8, 91]]
sorted = latencies.sort
result = [50, 90, 99].to_h do |percent|
  rank = percent / 100.0 * (sorted.length - 1)
  low, high = sorted[rank.floor], sorted[rank.ceil]
  ["p#{percent}", (low + (high - low) * (rank - rank.floor)).round(1)]
end
outliers = sorted.drop_while { |value| value <= result["p90"] }
result.merge(
  "outliers" => outliers,
  "fast" => sorted.count { _1 < 20 }
)

## markdown_toc(document text) RETURNS text
## ["# Intro\ntext\n## Set up\n```\n# not this\n```\n## Set up\n# End\n"]
seen = Hash.new(0)
in_code = false
entries = []
document.each_line(chomp: true) do |line|
  in_code = !in_code if line.start_with?("```")
  next if in_code
  next unless line =~ /^(\#{1,6}) (.+)$/
  depth, title = $1.length, $2.strip
  anchor = title.parameterize
  anchor += "-#{seen[anchor]}" if (seen[anchor] += 1) > 1
  entries << "#{"  " * (depth - 1)}- [#{title}](##{anchor})"
end
entries.join("\n")

## settle_debts(balances jsonb) RETURNS text[]
## [{"al": 30, "bo": -10, "cy": -25, "di": 5}]
debtors = balances.select { |_, amount| amount < 0 }.map { |name, amount| { name: name, left: -amount } }
creditors = balances.select { |_, amount| amount > 0 }.map { |name, amount| { name: name, left: amount } }
payments = []
until debtors.empty? || creditors.empty?
  debtor, creditor = debtors.first, creditors.first
  amount = [debtor[:left], creditor[:left]].min
  payments << "#{debtor[:name]} pays #{creditor[:name]} #{amount}"
  debtor[:left] -= amount
  creditor[:left] -= amount
  debtors.shift if debtor[:left].zero?
  creditors.shift if creditor[:left].zero?
end
payments

## sku_variants(base text, options jsonb) RETURNS text[]
## ["TEE", {"size": ["s", "m"], "color": ["red", "navy blue"]}]
sizes = options.fetch("size", [])
colors = options.fetch("color", [])
return [base] if sizes.empty? && colors.empty?
variants = sizes.product(colors).map do |size, color|
  code = color.split.map { |word| word[0] }.join
  [base, size, code].join("-").upcase
end
duplicates = variants.tally.select { |_, count| count > 1 }
raise "duplicate SKUs" if duplicates.any?
variants

## trial_status(started_at timestamptz, now timestamptz, plan text) RETURNS jsonb
## ["2024-03-01T12:00:00+00:00", "2024-03-12T08:00:00+00:00", "pro"]
## ["2024-01-31T12:00:00+00:00", "2024-03-12T08:00:00+00:00", "team"]
length = plan == "team" ? 1.month : 14.days
ends_at = (started_at + length).end_of_day
days_left = (ends_at.to_date - now.to_date).to_i
status =
  case
  when now > ends_at then :expired
  when days_left <= 3 then :ending_soon
  else :active
  end
{ status:, days_left: [days_left, 0].max, ends_on: ends_at.to_date.to_s, label: status.to_s.titleize }

## flood_fill(grid text[], y int, x int) RETURNS text[]
## [["..#.", ".##.", "...#"], 0, 0]
cells = grid.map(&:chars)
queue = [[y, x]]
visited = Set.new
until queue.empty?
  r, c = queue.shift
  next unless r.between?(0, cells.size - 1) && c.between?(0, cells[r].size - 1)
  next unless cells[r][c] == "." && visited.add?([r, c])
  cells[r][c] = "o"
  [[1, 0], [-1, 0], [0, 1], [0, -1]].each { |dr, dc| queue << [r + dr, c + dc] }
end
cells.map(&:join)

## accept_language(header text, available text[]) RETURNS text
## ["fr-CH, fr;q=0.9, de;q=0.7, en;q=0.8", ["en", "de"]]
## [null, ["en"]]
preferences = header.to_s.split(",").map do |part|
  tag, quality = part.strip.split(";q=")
  { tag: tag.downcase, quality: quality ? quality.to_f : 1.0 }
end
preferences.sort_by! { |preference| -preference[:quality] }
preferences.each do |preference|
  tag = preference[:tag]
  found = available.detect { |locale| locale == tag || tag.start_with?("#{locale}-") }
  return found if found
end
available.first

## number_words(number int) RETURNS text
## [1215]
## [0]
## [40007]
ONES = %w[zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
          fifteen sixteen seventeen eighteen nineteen]
TENS = [nil, nil, "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
def below_thousand(n)
  words = []
  words << ONES[n / 100] << "hundred" if n >= 100
  n %= 100
  if n >= 20
    words << [TENS[n / 10], (ONES[n % 10] unless (n % 10).zero?)].compact.join("-")
  elsif n > 0
    words << ONES[n]
  end
  words
end
return ONES.first if number.zero?
number.digits(1000).zip(["", "thousand", "million"]).reverse.flat_map do |chunk, scale|
  chunk.zero? ? [] : below_thousand(chunk) + [scale]
end.reject(&:empty?).join(" ")
