-- Payment webhooks, which come at least once and in any order.
CREATE TABLE payment_events (id text PRIMARY KEY);
CREATE TABLE payments (order_id text PRIMARY KEY, status text, at timestamptz);
CREATE TABLE shipments (order_id text PRIMARY KEY);

CREATE FUNCTION apply_payment_event(id text, order_id text, type text, at timestamptz)
RETURNS text LANGUAGE plruby AS $$
  raise ArgumentError, "unknown event type #{type.inspect}" unless type.in?(%w[paid refunded failed])
  raise ArgumentError, "the event has no time" if at.nil?
  return :duplicate if perform("INSERT INTO payment_events VALUES (#{id}) ON CONFLICT DO NOTHING").zero?

  # Events for one order queue up on its row.
  perform("INSERT INTO payments (order_id) VALUES (#{order_id}) ON CONFLICT DO NOTHING")
  payment = fetch_one!("SELECT at FROM payments WHERE order_id = #{order_id} FOR UPDATE")
  return :stale if payment.at && at < payment.at

  perform("UPDATE payments SET status = #{type}, at = #{at} WHERE order_id = #{order_id}")
  perform("INSERT INTO shipments VALUES (#{order_id}) ON CONFLICT DO NOTHING") if type == "paid"
  :applied
$$;

CREATE FUNCTION payment_status(order_id text) RETURNS text LANGUAGE plruby STABLE AS $$
  fetch_value("SELECT status FROM payments WHERE order_id = #{order_id}")
$$;
