def round(digits, mode)
  raise ArgumentError, "negative ndigits given" if digits < 0
  self + (
    if mode == "round" then self.usec.round(digits - 6)
    elsif mode == "floor" then self.usec.floor(digits - 6)
    else self.usec.ceil(digits - 6)
    end - self.usec
  ).to_d / 1000000
end

def change(year, month, day, hour, min, sec, usec)
  minute = min || (hour ? 0 : self.min)
  second = sec || (hour || min ? 0 : self.sec)
  micro = usec || (hour || min || sec ? 0 : self.usec)
  raise ArgumentError, "argument out of range" if micro < 0 || micro > 999999
  self.__at_wall(Time.__civil(year || self.year, month || self.month, day || self.day,
    hour || self.hour, minute, second + micro.to_d / 1000000))
end
