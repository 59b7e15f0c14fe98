## parse_duration(text text) RETURNS bigint
## ["1h 30m 15s"]
## ["2d4h"]
## ["soon"]
UNITS = { "d" => 86_400, "h" => 3600, "m" => 60, "s" => 1 }.freeze
parts = text.downcase.scan(/(\d+)\s*([dhms])/)
raise ArgumentError, "no duration in #{text.inspect}" if parts.none?
seen = Set.new
parts.sum do |amount, unit|
  raise ArgumentError, "#{unit} given twice" unless seen.add?(unit)
  amount.to_i * UNITS.fetch(unit)
end

## humanize_seconds(total int) RETURNS text
## [93784]
## [0]
## [3600]
return "now" if total.zero?
remaining = total
pieces = { day: 86_400, hour: 3600, minute: 60, second: 1 }.filter_map do |name, size|
  count, remaining = remaining.divmod(size)
  next if count.zero?
  "#{count} #{name.to_s.pluralize(count)}"
end
pieces.first(3).to_sentence(last_word_connector: " and ")

## merge_bookings(slots jsonb) RETURNS jsonb
## [[[9, 11], [14, 15], [10, 12], [12, 13]]]
## [[]]
merged = []
slots.sort_by(&:first).each do |from, to|
  if merged.empty? || merged.last[:to] < from
    merged << { from: from, to: to, count: 1 }
  else
    last = merged.last
    last[:to] = [last[:to], to].max
    last[:count] += 1
  end
end
gaps = merged.each_cons(2).map { |a, b| [a[:to], b[:from]] }
{ busy: merged, gaps: gaps }

## deploy_order(services jsonb) RETURNS text[]
## [{"web": ["api", "cdn"], "api": ["db"], "db": [], "cdn": []}]
## [{"a": ["b"], "b": ["a"]}]
pending = services.transform_values { |needs| needs.dup }
order = []
until pending.empty?
  ready = pending.select { |_, needs| (needs - order).empty? }.keys.sort
  raise "cycle among #{pending.keys.sort.join(", ")}" if ready.empty?
  order.concat(ready)
  ready.each { |name| pending.delete(name) }
end
order

## parse_log(line text) RETURNS jsonb
## ["10.1.2.3 - ann [05/Mar/2024:10:15:32 +0000] \"GET /a/b?x=1&y=two HTTP/1.1\" 404 512"]
## ["garbage"]
pattern = /\A(?<ip>\S+) - (?<user>\S+) \[(?<at>[^\]]+)\] "(?<verb>[A-Z]+) (?<target>\S+)[^"]*" (?<status>\d{3}) (?<bytes>\d+)/
match = pattern.match(line) or return nil
path, _, query_string = match[:target].partition("?")
entry = match.named_captures.slice("ip", "user", "verb")
entry.merge(
  "path" => path,
  "params" => query_string.split("&").to_h { |pair| pair.split("=", 2) },
  "at" => Time.strptime(match[:at], "%d/%b/%Y:%H:%M:%S %z").utc.iso8601,
  "failed" => match[:status].to_i >= 400
)

## in_subnet(address text, cidr text) RETURNS boolean
## ["192.168.1.77", "192.168.1.64/26"]
## ["10.0.0.1", "192.168.0.0/16"]
## ["300.1.1.1", "0.0.0.0/0"]
def to_number(dotted)
  octets = dotted.split(".").map { |part| Integer(part, 10) }
  raise ArgumentError, "bad address" unless octets.size == 4 && octets.all?(0..255)
  octets.reduce { |number, octet| (number << 8) | octet }
end
base, bits = cidr.split("/")
mask = ~(0xffffffff >> bits.to_i) & 0xffffffff
to_number(address) & mask == to_number(base) & mask

## cron_matches(expression text, at timestamptz) RETURNS boolean
## ["*/15 9-17 * * 1,2,3", "2024-03-05T10:30:00+00:00"]
## ["0 0 1 * *", "2024-03-05T10:30:00+00:00"]
values = [at.min, at.hour, at.day, at.month, at.wday]
expression.split.zip(values).all? do |field, value|
  field.split(",").any? do |part|
    case part
    when "*" then true
    when %r{\A\*/(\d+)\z} then (value % $1.to_i).zero?
    when /\A(\d+)-(\d+)\z/ then value.between?($1.to_i, $2.to_i)
    else value == part.to_i
    end
  end
end

## latency_report(samples float8[]) RETURNS jsonb
## [[12.5, 3.25, 99.0, 41.0, 7.75, 18.0]]
## [[]]
return { count: 0 } if samples.empty?
sorted = samples.sort
percentile = lambda do |share|
  rank = share * (sorted.length - 1)
  lower, upper = sorted[rank.floor], sorted[rank.ceil]
  (lower + (upper - lower) * (rank - rank.floor)).round(2)
end
mean = sorted.sum / sorted.size
report = { count: sorted.size, mean: mean.round(2) }
[50, 90, 99].each { |p| report[:"p#{p}"] = percentile.(p / 100.0) }
report

## token_bucket(times int[], capacity int, per_second float8) RETURNS boolean[]
## [[0, 0, 0, 1, 1, 5, 5, 5], 2, 0.5]
tokens = capacity.to_f
previous = times.first
times.map do |now|
  tokens = [capacity, tokens + (now - previous) * per_second].min
  previous = now
  allowed = tokens >= 1
  tokens -= 1 if allowed
  allowed
end

## bump_version(version text, part text) RETURNS text
## ["v1.9.3-rc.1+build5", "minor"]
## ["2.0", "patch"]
## ["1.2.3", "huge"]
index = %w[major minor patch].index(part) or raise ArgumentError, "unknown part #{part}"
numbers = version.delete_prefix("v").split(/[-+]/).first.split(".").map(&:to_i)
numbers << 0 while numbers.length < 3
numbers[index] += 1
numbers.fill(0, index + 1)
"#{"v" if version.start_with?("v")}#{numbers.join(".")}"

## parse_ini(source text) RETURNS jsonb
## ["name = top\n[db]\n; note\nport=5432\nssl = true\n\n[cache]\nttl = 1.5\n"]
config = { "global" => {} }
section = "global"
source.each_line(chomp: true).with_index(1) do |line, number|
  line = line.sub(/[;#].*/, "").strip
  next if line.empty?
  if (name = line[/\A\[(.+)\]\z/, 1])
    config[section = name] ||= {}
  else
    key, value = line.split("=", 2).map(&:strip)
    raise "line #{number}: no value" if value.nil?
    config[section][key] = value
  end
end
config

## wrap_text(text text, width int) RETURNS text
## ["The quick brown fox jumps over the extraordinarily lazy dog", 12]
lines = [+""]
text.split.flat_map { |word| word.scan(/.{1,#{width}}/) }.each do |word|
  if lines.last.empty?
    lines[-1] = word
  elsif lines.last.length + 1 + word.length <= width
    lines.last << " " << word
  else
    lines << word
  end
end
lines.join("\n")

## ascii_table(rows jsonb) RETURNS text
## [[{"name": "web", "cpu": 12.5, "up": true}, {"name": "database", "cpu": 3, "note": null}]]
headers = rows.flat_map(&:keys).uniq.sort
cells = rows.map { |row| row.values_at(*headers).map(&:to_s) }
widths = [headers, *cells].transpose.map { |column| column.map(&:length).max }
rule = "+" + widths.map { |width| "-" * (width + 2) }.join("+") + "+"
render = ->(line) { "| " + line.zip(widths).map { |cell, width| cell.ljust(width) }.join(" | ") + " |" }
[rule, render[headers], rule, *cells.map(&render), rule].join("\n")

## flag_enabled(flag jsonb, user_id int, groups text[]) RETURNS boolean
## [{"name": "beta", "percent": 50, "groups": ["staff"]}, 17, ["ops"]]
## [{"name": "beta", "deny": [17], "percent": 100}, 17, []]
return false if flag["disabled"] || Array(flag["deny"]).include?(user_id)
return true if (flag.fetch("groups", []) & groups).any?
percent = flag["percent"].to_i.clamp(0, 100)
bucket = Digest::MD5.hexdigest("#{flag["name"]}:#{user_id}")[0, 8].to_i(16) % 100
bucket < percent

## backoff_plan(attempts int, base float8, cap int) RETURNS text[]
## [5, 1.5, 10]
elapsed = 0.0
Array.new(attempts) do |attempt|
  delay = [base * 2**attempt, cap.to_f].min
  elapsed += delay
  minutes, seconds = elapsed.divmod(60)
  format("#%<n>d +%<delay>.1fs at %<m>02d:%<s>04.1f", n: attempt + 1, delay: delay, m: minutes, s: seconds)
end

## diff_settings(before jsonb, after jsonb) RETURNS text[]
## [{"a": 1, "b": [1], "c": "x"}, {"a": 2, "b": [1], "d": null}]
(before.keys | after.keys).sort.filter_map do |key|
  case [before.key?(key), after.key?(key)]
  in [true, false] then "- #{key}"
  in [false, true] then "+ #{key}=#{after[key].inspect}"
  else
    "~ #{key}: #{before[key].inspect} -> #{after[key].inspect}" unless before[key] == after[key]
  end
end

## on_call(people text[], start date, day date, swaps jsonb) RETURNS text
## [["ann", "bo", "cy"], "2024-01-01", "2024-02-14", {"2024-02-12": "dee"}]
## [["ann", "bo", "cy"], "2024-01-01", "2024-01-23", {}]
raise ArgumentError, "before the rota starts" if day < start
monday = day.beginning_of_week
week = ((monday - start.beginning_of_week) / 7).to_i
primary, backup = people.rotate(week)
primary = swaps.fetch(monday.iso8601, primary)
"#{primary} (backup #{backup}) until #{day.end_of_week.strftime("%a %-d %b")}"

## redact(message text) RETURNS text
## ["card 4242 4242 4242 4242, mail jo.e@x.io, token=abc123def, ip 10.0.0.1"]
RULES = [
  [/\b(?:\d[ -]?){12}(\d{4})\b/, '****\1'],
  [/([\w.])[\w.]*@/, '\1***@'],
  [/(token|password)=\w+/i, '\1=[FILTERED]']
]
RULES.reduce(message) { |text, (pattern, replacement)| text.gsub(pattern, replacement) }

## pack_jobs(sizes int[], limit_ int) RETURNS jsonb
## [[4, 8, 1, 4, 2, 1], 10]
bins = []
sizes.each_with_index.sort_by { |size, index| [-size, index] }.each do |size, index|
  bin = bins.find { |candidate| candidate[:used] + size <= limit_ }
  if bin.nil?
    bin = { used: 0, jobs: [] }
    bins.push(bin)
  end
  bin[:used] += size
  bin[:jobs] << index
end
bins

## human_bytes(bytes bigint) RETURNS text
## [999]
## [1536]
## [5368709120]
units = %w[B KB MB GB TB]
return "#{bytes} B" if bytes < 1024
exponent = [(Math.log(bytes) / Math.log(1024)).to_i, units.size - 1].min
value = bytes.to_f / 1024**exponent
digits = value >= 10 || value == value.floor ? 0 : 1
"%.#{digits}f %s" % [value, units[exponent]]

## outages(checks text) RETURNS jsonb
## ["UUDDDUUDUDD"]
runs = checks.each_char.with_index.chunk { |state, _| state }.map do |state, items|
  { state: state == "U" ? :up : :down, start: items.first.last, length: items.size }
end
down = runs.select { |run| run[:state] == :down }
{
  uptime: (100.0 * checks.count("U") / checks.size).round(1),
  incidents: down.size,
  longest: down.max_by { |run| run[:length] }&.slice(:start, :length),
  ongoing: runs.last[:state] == :down
}

## expand_hosts(pattern text) RETURNS text[]
## ["web[01-03].{eu,us}.example.com"]
options = pattern.split(/(\[\d+-\d+\]|\{[^}]*\})/).reject(&:empty?).map do |piece|
  if piece =~ /\A\[(\d+)-(\d+)\]\z/
    ($1..$2).to_a
  elsif piece.start_with?("{")
    piece[1..-2].split(",")
  else
    [piece]
  end
end
options.inject([""]) { |names, choices| names.product(choices).map(&:join) }

## shortest_route(links jsonb, from_ text, to_ text) RETURNS text
## [[["a", "b", 4], ["a", "c", 1], ["c", "b", 2], ["b", "d", 5]], "a", "d"]
## [[["a", "b", 4]], "a", "z"]
graph = Hash.new { |hash, node| hash[node] = {} }
links.each { |a, b, cost| graph[a][b] = graph[b][a] = cost }
costs = { from_ => 0 }
previous = {}
done = Set.new
while (node = (costs.keys - done.to_a).min_by { |name| costs[name] })
  done << node
  graph[node].each do |neighbour, cost|
    next if costs.key?(neighbour) && costs[neighbour] <= costs[node] + cost
    costs[neighbour] = costs[node] + cost
    previous[neighbour] = node
  end
end
return unless costs.include?(to_)
path = [to_]
path.unshift(previous[path.first]) while previous.key?(path.first)
"#{path.join(" > ")} (#{costs[to_]})"

## keep_backups(days date[], today date) RETURNS date[]
## [["2024-03-10", "2024-03-09", "2024-03-02", "2024-03-01", "2024-01-20", "2024-01-05"], "2024-03-11"]
recent, older = days.sort.reverse.partition { |day| day > today - 7 }
weekly, ancient = older.partition { |day| day >= today.prev_month }
kept = recent
kept += weekly.uniq(&:cweek)
kept += ancient.group_by { |day| [day.year, day.month] }.values.map(&:min)
kept.sort

## permissions(mode text) RETURNS text
## ["754"]
## ["rw-r-----"]
if mode.match?(/\A[0-7]{3}\z/)
  mode.chars.map do |digit|
    "rwx".chars.each_with_index.map { |letter, bit| digit.to_i[2 - bit] == 1 ? letter : "-" }.join
  end.join
else
  mode.tr("rwx-", "1110").to_i(2).to_s(8).rjust(3, "0")
end

## route_request(routes text[], path text) RETURNS jsonb
## [["/users/:id", "/users/:id/posts/:slug", "/files/*rest"], "/users/7/posts/hello"]
## [["/files/*rest"], "/files/a/b"]
## [["/"], "/nope"]
segments = path.split("/").drop(1)
routes.each do |route|
  params = {}
  wanted = route.split("/").drop(1)
  matched = wanted.each_with_index.all? do |part, index|
    case part[0]
    when ":" then params[part[1..]] = segments[index]
    when "*" then params[part[1..]] = segments[index..].join("/")
    else part == segments[index]
    end
  end
  return { route: route, params: params } if matched && (route.include?("*") || wanted.size == segments.size)
end
nil

## accept_language(header text, offered text[]) RETURNS text
## ["fr-CH, fr;q=0.9, en;q=0.8, de;q=0.95, *;q=0.5", ["en", "de"]]
## [null, ["en", "de"]]
wanted = header.to_s.split(",").each_with_index.map do |entry, position|
  tag, *options = entry.split(";").map(&:strip)
  quality = options.grep(/\Aq=/).first&.delete_prefix("q=")&.to_f || 1.0
  [tag.downcase, quality, position]
end
tags = wanted.reject { |_, quality| quality.zero? }.sort_by { |_, quality, position| [-quality, position] }.map(&:first)
tags.lazy.map { |tag| tag.split("-").first }.find { |tag| offered.include?(tag) } || offered.first

## circuit_breaker(results boolean[], threshold int) RETURNS text[]
## [[true, false, false, true, false, true, true], 2]
state, failures, cooldown = :closed, 0, 0
results.map do |succeeded|
  case state
  when :open
    state = :half_open if (cooldown -= 1).zero?
  when :half_open
    state, cooldown = succeeded ? [:closed, 0] : [:open, 2]
    failures = 0
  else
    failures = succeeded ? 0 : failures + 1
    state, cooldown = :open, 1 if failures >= threshold
  end
  state.to_s.dasherize
end

## sparkline(values_ int[]) RETURNS text
## [[1, 5, 22, 13, null, 53]]
## [[4, 4]]
BARS = "▁▂▃▄▅▆▇█".chars
low, high = values_.compact.minmax
step = (high - low).nonzero?&.fdiv(BARS.size - 1) || 1.0
values_.map { |value| value ? BARS[((value - low) / step).round] : " " }.join

## flatten_config(config jsonb) RETURNS text
## [{"db": {"host": "x", "ports": [1, 2]}, "debug": false}]
lines = []
queue = config.map { |key, value| [[key], value] }
while (entry = queue.shift)
  path, value = entry
  case value
  when Hash then queue.concat(value.map { |key, inner| [path + [key], inner] })
  when Array then value.each_with_index { |inner, index| queue << [[*path, index.to_s], inner] }
  else lines << "#{path.join("__").upcase}=#{value}"
  end
end
lines.sort.join("\n")

## evaluate(formula text) RETURNS float8
## ["2 + 3 * (4 - 1) / 2"]
## ["(1"]
PRECEDENCE = { "+" => 1, "-" => 1, "*" => 2, "/" => 2 }
numbers, operators = [], []
apply = -> do
  left, right = numbers.pop(2)
  numbers << case operators.pop
             when "+" then left + right
             when "-" then left - right
             when "*" then left * right
             when "/" then left / right
             else raise ArgumentError, "unbalanced"
             end
end
formula.scan(%r{\d+(?:\.\d+)?|[-+*/()]}) do |token|
  if token.match?(/\d/) then numbers << token.to_f
  elsif token == "(" then operators << token
  elsif token == ")"
    apply.() until operators.last == "("
    operators.pop
  else
    apply.() while PRECEDENCE.fetch(operators.last, 0) >= PRECEDENCE[token]
    operators << token
  end
end
apply.() while operators.any?
numbers.first

## sessions(events jsonb, gap int) RETURNS jsonb
## [[{"user": "a", "at": "2024-01-01T10:00:00Z"}, {"user": "a", "at": "2024-01-01T10:10:00Z"}, {"user": "b", "at": "2024-01-01T10:11:00Z"}, {"user": "a", "at": "2024-01-01T12:00:00Z"}], 30]
events.group_by { |event| event["user"] }.transform_values do |own|
  times = own.map { |event| Time.parse(event["at"]) }.sort
  times.slice_when { |earlier, later| later - earlier > gap.minutes }.map do |visit|
    { "start" => visit.first.strftime("%H:%M"), "minutes" => ((visit.last - visit.first) / 60).round }
  end
end

## parse_args(argv text[]) RETURNS jsonb
## [["-vv", "--name=web", "--no-cache", "--port", "80", "file.txt", "--", "-x"]]
options = { verbose: 0, files: [] }
rest = argv.dup
while (word = rest.shift)
  case word
  when "--" then options[:files].concat(rest.slice!(0..))
  when /\A-(v+)\z/ then options[:verbose] += $1.size
  when /\A--no-(.+)/ then options[$1.to_sym] = false
  when /\A--([^=]+)=(.*)/ then options[$1.to_sym] = $2
  when /\A--(.+)/ then options[$1.to_sym] = rest.shift
  else options[:files] << word
  end
end
options

## lru_hits(keys text[], capacity int) RETURNS text
## [["a", "b", "a", "c", "b", "d", "a"], 2]
cache = {}
stats = Hash.new(0)
keys.each_with_index do |key, tick|
  stats[cache.delete(key) ? :hits : :misses] += 1
  cache[key] = tick
  if cache.length > capacity
    cache.shift
    stats[:evictions] += 1
  end
end
"#{stats.sort.map { |name, count| "#{name}=#{count}" }.join(" ")} kept #{cache.keys.inspect}"

## sla_deadline(opened timestamptz, hours int) RETURNS timestamptz
## ["2024-03-08T15:30:00+00:00", 4]
## ["2024-03-09T08:00:00+00:00", 9]
left = hours * 3600
at = opened
loop do
  opening, closing = at.change(hour: 9), at.change(hour: 17)
  if at.on_weekend? || at >= closing
    at = at.next_weekday.change(hour: 9)
    next
  end
  at = [at, opening].max
  available = (closing - at).to_i
  break at + left if left <= available
  left -= available
  at = closing
end

## base32(text text) RETURNS text
## ["foobar"]
## ["é"]
ALPHABET = [*"A".."Z", *"2".."7"]
bits = text.bytes.map { |byte| "%08b" % byte }.join
encoded = bits.scan(/.{1,5}/).map { |chunk| ALPHABET[chunk.ljust(5, "0").to_i(2)] }.join
encoded.ljust((encoded.size / 8.0).ceil * 8, "=")

## anomalies(readings numeric[], window_ int) RETURNS int[]
## [[10, 11, 10.5, 30, 10, 11, 2], 3]
readings.each_cons(window_ + 1).with_index(window_).filter_map do |(*history, current), index|
  mean = history.sum / history.size
  spread = Math.sqrt(history.sum { |value| (value - mean)**2 } / history.size)
  index if (current - mean).abs > 3 * [spread, 0.5].max
end

## allocate_ports(used int[], wanted int) RETURNS text
## [[8000, 8001, 8003, 8007], 5]
free = (8000..).lazy.reject { |port| used.include?(port) }.first(wanted)
free.chunk_while { |a, b| a.succ == b }.map do |first, *, last|
  last ? "#{first}-#{last}" : first.to_s
end.join(",")

## changelog(commits text[]) RETURNS text
## [["feat(api): add paging", "fix: crash on nil (#12)", "chore: tidy", "feat!: drop v1", "wip"]]
TITLES = { feat: "Features", fix: "Fixes" }.freeze
sections = commits.each_with_object(Hash.new { |h, k| h[k] = [] }) do |commit, found|
  next unless /\A(?<type>\w+)(?:\((?<scope>\w+)\))?(?<bang>!)?: (?<subject>.+)/ =~ commit
  title = bang ? "Breaking" : TITLES[type.to_sym]
  found[title] << [scope && "**#{scope}**", subject.upcase_first].compact.join(" ") if title
end
sections.sort.map { |title, items| <<~TEXT }.join("\n")
  ## #{title}
  #{items.map { |item| "- #{item}" }.join("\n")}
TEXT

## replay(events jsonb) RETURNS jsonb
## [[{"op": "set", "key": "a", "value": 1}, {"op": "incr", "key": "a"}, {"op": "begin"}, {"op": "del", "key": "a"}, {"op": "rollback"}, {"op": "incr", "key": "b", "by": 5}]]
store = {}
snapshots = []
events.each do |event|
  case event.symbolize_keys
  in { op: "set", key:, value: } then store[key] = value
  in { op: "incr", key:, **rest } then store[key] = store.fetch(key, 0) + rest.fetch(:by, 1)
  in { op: "del", key: } then store.delete(key)
  in { op: "begin" } then snapshots.push(store.dup)
  in { op: "rollback" } then store = snapshots.pop || store
  end
end
store
