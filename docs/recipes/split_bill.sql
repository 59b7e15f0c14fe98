-- Shares in whole cents that add up to the total, by largest remainder.
CREATE FUNCTION split_bill(total_cents numeric, weights int[]) RETURNS bigint[]
LANGUAGE plruby IMMUTABLE AS $$
  raise RangeError, "the total must be whole cents" unless total_cents == total_cents.to_i
  raise RangeError, "the total must not be negative" if total_cents.negative?
  raise RangeError, "weights must not be negative" if weights.any?(&:negative?)
  raise RangeError, "someone must have a weight" if weights.none?(&:positive?)

  total = total_cents.to_i
  whole = weights.sum
  shares = weights.map { |weight| total * weight / whole }

  weights.each_index
         .sort_by { |i| [-(total * weights[i] % whole), i] }
         .first(total - shares.sum)
         .each { |i| shares[i] += 1 }
  shares
$$;
