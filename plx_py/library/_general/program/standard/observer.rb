module Observable
  def add_observer(observer, name = :update)
    raise NoMethodError, "observer does not respond to `#{name}'" unless observer.respond_to?(name)
    __observers[observer] = name
  end

  def delete_observer(observer) = __observers.delete(observer)
  def delete_observers = __observers.clear
  def count_observers = __observers.size
  def changed(state = true) = @observer_state = state
  def changed? = @observer_state ? true : false

  def notify_observers(*arguments)
    return unless @observer_state
    __observers.each { |observer, name| observer.__send__(name, *arguments) }
    @observer_state = false
  end

  private

  def __observers = @observer_peers ||= {}
end
