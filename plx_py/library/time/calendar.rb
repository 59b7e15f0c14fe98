def other_week(name, same_time, later)
  date = (later ? self.to_date.beginning_of_week + 7 : self.to_date.beginning_of_week - 7) +
    (self.__weekday(name) + 6) % 7
  same_time ? self.__on(date) : self.__first(date)
end
