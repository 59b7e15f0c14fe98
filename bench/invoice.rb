lines = []
subtotal = 0
count = 0
largest = nil
query("SELECT id, status, quantity, cents FROM orders WHERE customer = #{customer}").each do |order|
  next if order.status == "refunded"
  amount = order.quantity * order.cents
  subtotal += amount
  count += 1
  largest = amount if largest.nil? || amount > largest
  lines << "##{order.id}: #{order.quantity} x #{order.cents}"
end
raise ArgumentError, "customer #{customer} has no orders" if count.zero?
discount =
  case code&.strip&.upcase
  when nil, "" then 0
  when "WELCOME" then 500
  when "LOYAL" then subtotal / 20
  else raise ArgumentError, "unknown code #{code}"
  end
shipping = subtotal > 10_000 ? 0 : 499
tax = (subtotal - discount) * 19 / 100
total = subtotal - discount + shipping + tax
tier =
  if total > 100_000
    "gold"
  elsif total > 10_000
    "silver"
  else
    "bronze"
  end
pending = fetch_value("SELECT count(*) FROM orders WHERE customer = #{customer} AND status = 'new'")
notes = []
notes << "#{pending} unpaid" if pending > 0
notes << "free shipping" if shipping == 0
notes << "discount of #{discount}" unless discount == 0
begin
  average = total / (count - pending)
rescue ZeroDivisionError
  average = 0
end
out = +"Invoice for #{customer} (#{tier})\n"
lines.first(10).each_with_index do |line, i|
  out << "#{i + 1}. #{line}\n"
end
out << "Largest: #{largest}, average: #{average}\n"
out << "Notes: #{notes.join(", ")}\n" unless notes.empty?
out << "Tax: #{tax}\n"
out << "Total: #{total}"
out
