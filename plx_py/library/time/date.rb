def advance(years, months, weeks, days)
  date = self
  date >>= years * 12 if years != 0
  date >>= months if months != 0
  date + (weeks * 7 + days)
end

def to_time(form)
  if form == :utc then self.__instant.utc
  elsif form == :local then self.to_time
  else __refuse("to_time takes :local or :utc", "For another zone, use in_time_zone.")
  end
end

def jd(day)
  date = Date.new(1970) + (day - 2440588)
end

def gregorian(date)
  raise NotImplementedError, "Ruby's calendar is Julian before 1583" if date.year < 1583
  date
end

def ordinal(year, day)
  date = day < 0 ? Date.new(year + 1) + day : Date.new(year) + (day - 1)
  raise Date::Error, "invalid date" if date.year != year
end

def commercial(year, week, day)
  opening = Date.new(week < 0 ? year + 1 : year, 1, 4).beginning_of_week
  date = opening + ((week < 0 ? week : week - 1) * 7 + (day < 0 ? day + 7 : day - 1))
  raise Date::Error, "invalid date" if date.cwyear != year || day == 0 || day.abs > 7
end
