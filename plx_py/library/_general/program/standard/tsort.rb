module TSort
  class Cyclic < StandardError; end

  def tsort = strongly_connected_components.map { |group| __alone(group) }
  def each_strongly_connected_component(&block) = strongly_connected_components.each(&block) && nil

  def strongly_connected_components
    groups, order, stack = [], {}, []
    tsort_each_node { |node| __visit(node, order, stack, groups) unless order.key?(node) }
    groups
  end

  private

  def __alone(group)
    raise Cyclic, "topological sort failed: #{group.inspect}" if group.size > 1
    group.first
  end

  # Tarjan's algorithm. A node's number in `order` is nil once its group is complete.
  def __visit(node, order, stack, groups)
    lowest = own = order[node] = order.size
    below = stack.size
    stack << node
    tsort_each_child(node) do |child|
      reached = order.key?(child) ? order[child] : __visit(child, order, stack, groups)
      lowest = reached if reached && reached < lowest
    end
    if lowest == own
      groups << stack.pop(stack.size - below).each { |member| order[member] = nil }
    end
    lowest
  end
end
