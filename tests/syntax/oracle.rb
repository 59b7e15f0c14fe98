# Reads JSON lines of [source, rewritten] and answers each with Ruby's own trees for the two,
# freed of what parentheses and spelling change, or with its syntax error.
require "json"
$VERBOSE = nil
Node = RubyVM::AbstractSyntaxTree::Node
SAME = { VCALL: :FCALL, OPCALL: :CALL, DVAR: :LVAR, DASGN: :LASGN, DASGN_CURR: :LASGN, VALUES: :LIST, ZLIST: :LIST }
JUMPS = %i[RETURN BREAK NEXT]

def pieces(tree)
  return [] if tree.nil?
  return [tree] if tree.is_a?(String)
  case tree[0]
  when :STR, :DSTR, :LIST then tree.drop(1).flat_map { pieces(_1) }
  when :EVSTR then tree[1].nil? || %i[STR DSTR].include?(tree[1][0]) ? pieces(tree[1]) : [tree]
  else [tree]
  end
end

def text(type, children)
  parts = children.flat_map { pieces(_1) }.chunk_while { |a, b| a.is_a?(String) && b.is_a?(String) }
  [type, *parts.map { _1[0].is_a?(String) ? _1.join : _1[0] }.reject { _1 == "" }]
end

def shape(node)
  return node.dup.force_encoding("UTF-8").scrub if node.is_a?(String)
  return node.map { shape(_1) } if node.is_a?(Array)
  return [node.source.scrub, node.options & 7] if node.is_a?(Regexp)
  return node&.inspect unless node.is_a?(Node)
  type = SAME.fetch(node.type, node.type)
  children = node.children.map { shape(_1) }
  case type
  when :BEGIN then children[0]
  when :NIL then nil
  when :ITER then JUMPS.include?(children[0][0]) ? [children[0][0], [type, children[0][1], children[1]]] : [type, *children]
  when :SCOPE then [type, children[0].compact.sort, *children.drop(1)]
  when :STR, :DSTR then text(:STR, children)
  when :DREGX, :DSYM then text(type, children)
  when :UNLESS then [:IF, children[0], children[2], children[1]]
  when :UNTIL then [:WHILE, [:CALL, children[0], ":!", nil], *children.drop(1)]
  when :COLON3 then [:CONST, *children]
  when :CDECL then [type, children.last]
  when :CALL, :QCALL then [type, *children].fill(nil, children.size + 1..3)
  when :FCALL then children[0] == ":[]" ? [:CALL, [:SELF], *children] : [type, *children].fill(nil, children.size + 1..2)
  when :ARGS then children.all? { _1.nil? || _1 == "0" } ? nil : [type, *children]
  when :AND, :OR then [type, *children.flat_map { _1&.first == type ? _1.drop(1) : [_1] }]
  when :BLOCK
    *first, last = children.flat_map { _1&.first == :BLOCK ? _1.drop(1) : [_1] }
    first.reject! { _1.nil? || %i[LIT STR TRUE FALSE SELF].include?(_1[0]) }
    first.empty? ? last : [type, *first, last]
  else [type, *children]
  end
end

def tree(source)
  { tree: shape(RubyVM::AbstractSyntaxTree.parse(source)).inspect }
rescue SyntaxError, EncodingError, ArgumentError => error
  { error: error.message.dup.force_encoding("UTF-8").scrub }
end

$stdin.each_line do |line|
  puts JSON.generate(JSON.parse(line).map { _1 && tree(_1) })
end
