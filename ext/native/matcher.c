/*
 * matcher.c
 *	  The backtracking matcher, whose programs sql/helpers/32_regexp_matcher.sql describes.
 *
 * The choices are on a stack of our own, so nothing here recurses.  A program
 * that no compiler wrote, or one that needs Unicode's cases, goes to the twin.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"

#include "native.h"

#define UNSET			PG_INT32_MIN
#define MOST_REGISTERS	100000

enum
{
	BYTE = 1, RUN, LAZY_RUN, SPLIT, JUMP, SAVE, MATCH, MARK, CUT, RESTORE,
	IF_AT, IF_UNSET, BACK, BACKREF, BOUNDARY, START, END, ORIGIN, FAIL, ANY_CASE
};

typedef struct Integers
{
	int32	   *values;
	int			count;
	int			room;
} Integers;

/* An address, an offset and a count; or a register, negated, and its earlier value. */
typedef struct Choice
{
	int32		address;
	int32		at;
	int32		count;
} Choice;

typedef struct Matcher
{
	FunctionCallInfo fcinfo;
	const char *text;
	int			size;
	const int32 *program;
	int			length;
	int			origin;
	Integers	registers;
	Choice	   *choices;
	int			top;
	int			room;
	bool		gave_up;
} Matcher;

static void
add_integer(Integers *list, int32 value)
{
	if (list->count == list->room)
	{
		Size		bytes = (Size) (list->room = list->room * 2 + 16) * sizeof(int32);

		list->values = list->values ? repalloc(list->values, bytes) : palloc(bytes);
	}
	list->values[list->count++] = value;
}

/* Whatever a failed check gives back, the outcome is not used. */
static inline bool
holds(Matcher *m, bool condition)
{
	m->gave_up |= !condition;
	return condition;
}

static inline int32
word(Matcher *m, int64 address)
{
	return holds(m, address >= 1 && address <= m->length) ? m->program[address - 1] : 0;
}

static int32 *
register_at(Matcher *m, int64 number)
{
	if (!holds(m, number >= 1 && number < MOST_REGISTERS))
		number = 0;
	while (m->registers.count <= number)
		add_integer(&m->registers, UNSET);
	return &m->registers.values[number];
}

/* The character at an offset below the size, which moves past it. */
static inline int
read_code(Matcher *m, int *at)
{
	const char *next = m->text + *at;
	int			code = holds(m, !is_inside_character(*next)) ? next_code(&next) : *next++ & 0x7F;

	*at = (int) (next - m->text);
	return code;
}

static int
before(Matcher *m, int at)
{
	do
		at--;
	while (at > 0 && is_inside_character(m->text[at]));
	return at;
}

/* Whether an odd number of the sorted bounds are at most the code. */
static bool
is_between(const int32 *bounds, int count, int code)
{
	int			low = 0;

	while (low < count)
	{
		int			middle = low + (count - low) / 2;

		if (code < bounds[middle])
			count = middle;
		else
			low = middle + 1;
	}
	return low & 1;
}

static inline bool
is_member(Matcher *m, int64 set, int code)
{
	int			count;

	if (code < 128)
		return word(m, set + (code >> 4)) >> (code & 15) & 1;
	count = word(m, set + 8);
	return holds(m, set >= 1 && count >= 0 && set + 8 + count <= m->length) &&
		is_between(m->program + set + 8, count, code);
}

static bool
is_word_at(Matcher *m, int at)
{
	static ArrayType *bounds = NULL;
	int			code = at >= 0 && at < m->size ? read_code(m, &at) : ' ';

	if (code < 128)
		return code == '_' || (code >= '0' && code <= '9') || ((code | 32) >= 'a' && (code | 32) <= 'z');
	if (bounds == NULL)
	{
		Datum		given = OidFunctionCall0(plruby_helper_beside(m->fcinfo, "re_word"));
		MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);

		bounds = DatumGetArrayTypePCopy(given);
		MemoryContextSwitchTo(outer);
	}
	return is_between((int32 *) ARR_DATA_PTR(bounds), ARR_DIMS(bounds)[0], code);
}

static bool
is_case_of(Matcher *m, int code, int other)
{
	return code == other || (holds(m, code < 128 && other < 128) &&
							 (code ^ other) == 32 && (code | 32) >= 'a' && (code | 32) <= 'z');
}

static void
push(Matcher *m, int address, int at, int count)
{
	if (m->top == m->room)
	{
		Size		bytes = (Size) (m->room = m->room * 2 + 32) * sizeof(Choice);

		m->choices = m->choices ? repalloc(m->choices, bytes) : palloc(bytes);
	}
	m->choices[m->top++] = (Choice) {address, at, count};
}

static bool
run(Matcher *m, int pc, int *at)
{
	bool		lazy = word(m, pc) == LAZY_RUN;
	int			set = word(m, pc + 1);
	int			least = word(m, pc + 2);
	int			most = word(m, pc + 3);
	int			low = *at;
	int			count = 0;

	holds(m, least >= 0 && least <= most);
	while (*at < m->size && count < (lazy ? least : most))
	{
		int			next = *at;

		if (!is_member(m, set, read_code(m, &next)))
			break;
		*at = next;
		if (++count == least)
			low = next;
	}
	if (count >= least && (lazy || *at > low))
		push(m, pc, *at, lazy ? count : low);
	return count >= least;
}

static bool
repeats_group(Matcher *m, int pc, int *at)
{
	int			from = *register_at(m, word(m, pc + 1));
	int			to = *register_at(m, (int64) word(m, pc + 1) + 1);

	if (from == UNSET || to == UNSET || !holds(m, from >= 0 && to <= m->size))
		return false;
	while (from < to && *at < m->size)
	{
		int			code = read_code(m, at);
		int			wanted = read_code(m, &from);

		if (word(m, pc + 2) == 0 ? code != wanted : !is_case_of(m, code, wanted))
			return false;
	}
	return from == to;
}

/* Drop the choices above a mark, but keep what gives the registers back. */
static void
cut(Matcher *m, int mark)
{
	if (!holds(m, mark >= 0 && mark % 3 == 0 && (mark /= 3) <= m->top))
		return;
	for (int i = mark; i < m->top; i++)
		if (m->choices[i].address < 0)
			m->choices[mark++] = m->choices[i];
	m->top = mark;
}

/* Run one instruction other than MATCH.  Gives the next address, or 0 if it fails. */
static inline int
step(Matcher *m, int pc, int *at)
{
	int			op = word(m, pc);
	int			operand = op < START || op == ANY_CASE ? word(m, pc + 1) : 0;
	int			to;

	switch (op)
	{
		case BYTE:
			return *at < m->size && (unsigned char) m->text[(*at)++] == operand ? pc + 2 : 0;
		case RUN:
		case LAZY_RUN:
			return run(m, pc, at) ? pc + 4 : 0;
		case SPLIT:
			holds(m, operand > 0);
			push(m, operand, *at, -1);
			return pc + 2;
		case JUMP:
			return holds(m, operand > 0) ? operand : 0;
		case SAVE:
		case MARK:
			to = *register_at(m, operand);
			push(m, m->gave_up ? -1 : -operand, to, 0);
			*register_at(m, operand) = op == SAVE ? *at : 3 * m->top;
			return pc + 2;
		case CUT:
			cut(m, *register_at(m, operand));
			return pc + 2;
		case RESTORE:
			to = *register_at(m, operand);
			*at = holds(m, to >= 0 && to <= m->size) ? to : 0;
			return pc + 2;
		case IF_AT:
		case IF_UNSET:
			to = *register_at(m, operand) == (op == IF_AT ? *at : UNSET) ? word(m, pc + 2) : pc + 3;
			return holds(m, to > 0) ? to : 0;
		case BACK:
			for (int i = 0; i < operand && *at >= 0; i++)
				*at = before(m, *at);
			return *at >= 0 ? pc + 2 : 0;
		case BACKREF:
			return repeats_group(m, pc, at) ? pc + 3 : 0;
		case BOUNDARY:
			return (is_word_at(m, before(m, *at)) != is_word_at(m, *at)) == operand ? pc + 2 : 0;
		case START:
		case END:
		case ORIGIN:
			return *at == (op == START ? 0 : op == END ? m->size : m->origin) ? pc + 1 : 0;
		case ANY_CASE:
			return *at < m->size && is_case_of(m, read_code(m, at), operand) ? pc + 2 : 0;
		default:
			holds(m, op == FAIL);
			return 0;
	}
}

/* Take up the latest choice.  Gives its address, or 0 if none is left. */
static int
go_back(Matcher *m, int *at)
{
	for (; m->top > 0 && !m->gave_up; m->top--)
	{
		Choice	   *choice = &m->choices[m->top - 1];
		int			pc = choice->address;

		*at = choice->at;
		if (pc < 0)
			*register_at(m, -pc) = choice->at;
		else if (choice->count < 0)
		{
			m->top--;
			return pc;
		}
		else if (word(m, pc) == RUN)
		{
			if (*at > choice->count)
			{
				choice->at = *at = before(m, *at);
				return pc + 4;
			}
		}
		else if (*at < m->size && choice->count < word(m, pc + 3) &&
				 is_member(m, word(m, pc + 1), read_code(m, at)))
		{
			choice->at = *at;
			choice->count++;
			return pc + 4;
		}
	}
	return 0;
}

/* Where a match that starts here ends, or -1. */
static int
attempt(Matcher *m, int at)
{
	int			pc = 4;

	m->registers.count = m->top = 0;
	*register_at(m, 1) = at;
	while (pc != 0 && word(m, pc) != MATCH && !m->gave_up)
	{
		CHECK_FOR_INTERRUPTS();
		if ((pc = step(m, pc, &at)) == 0)
			pc = go_back(m, &at);
	}
	return pc != 0 && !m->gave_up ? at : -1;
}

/* Add the registers of each match's groups to "found". */
static void
search(Matcher *m, Span mode, Integers *found)
{
	bool		backwards = span_is(mode, "last");
	int			groups = word(m, 1);
	bool		anchored = word(m, 2) == 1;
	int			firsts = backwards || word(m, 2) != 0 ? 0 : word(m, 3);
	int			start = m->origin;

	holds(m, groups >= 0 && groups < MOST_REGISTERS / 4);
	while (start >= 0 && start <= m->size && !m->gave_up)
	{
		int			next = start;
		int			code = start < m->size ? read_code(m, &next) : -1;
		int			end = firsts > 0 && (code < 0 || !is_member(m, firsts, code)) ? -1 : attempt(m, start);

		if (end < 0)
		{
			if (!backwards && (code < 0 || anchored))
				return;
			start = backwards ? before(m, start) : next;
			continue;
		}
		start = *register_at(m, 1);
		*register_at(m, 1) = start = Min(start, end);
		*register_at(m, 2) = end;
		for (int i = 1; i <= 2 * groups + 2; i++)
			add_integer(found, *register_at(m, i));
		if (!span_is(mode, "all") || (end == m->size && end == start))
			return;
		if (end == start)
			read_code(m, &end);
		m->origin = start = end;
	}
}

/* The program is the second argument, and the mode the fourth.  False if the twin must answer. */
static bool
matched(FunctionCallInfo fcinfo, Span text, int origin, Integers *found)
{
	ArrayType  *program = PG_GETARG_ARRAYTYPE_P(1);
	Matcher		m = {.fcinfo = fcinfo,.text = text.start,.size = SPAN_SIZE(text),.origin = origin};

	if (ARR_NDIM(program) != 1 || ARR_LBOUND(program)[0] != 1 || ARR_HASNULL(program))
		return false;
	m.program = (int32 *) ARR_DATA_PTR(program);
	m.length = ARR_DIMS(program)[0];
	search(&m, SPAN_ARG(3), found);
	return !m.gave_up;
}

NATIVE(re_run)
{
	Span		bytes = SPAN_ARG(0);
	Integers	found = {0};
	Datum	   *values;
	bool	   *nulls;
	int			first = 1;

	if (!pg_verify_mbstr(PG_UTF8, bytes.start, SPAN_SIZE(bytes), true) ||
		!matched(fcinfo, bytes, PG_GETARG_INT32(2), &found))
		return BY_TWIN;
	values = palloc(found.count * sizeof(Datum));
	nulls = palloc(found.count * sizeof(bool));
	for (int i = 0; i < found.count; i++)
	{
		values[i] = Int32GetDatum(found.values[i]);
		nulls[i] = found.values[i] == UNSET;
	}
	PG_RETURN_ARRAYTYPE_P(construct_md_array(values, nulls, 1, &found.count, &first,
											 INT4OID, sizeof(int32), true, TYPALIGN_INT));
}

/* False unless the offsets are in order, and between characters. */
static bool
add_piece(Spans *pieces, Span text, int from, int to)
{
	if (from == UNSET || to == UNSET)
		spans_add(pieces, NULL, NULL);
	else if (from < 0 || from > to || to > SPAN_SIZE(text) ||
			 (from < SPAN_SIZE(text) && is_inside_character(text.start[from])) ||
			 (to < SPAN_SIZE(text) && is_inside_character(text.start[to])))
		return false;
	else
		spans_add(pieces, text.start + from, text.start + to);
	return true;
}

NATIVE(re_run_pieces)
{
	Span		text = SPAN_ARG(0);
	const char *origin = span_skip(text, PG_GETARG_INT64(2));
	Integers	found = {0};
	Spans		pieces = {0};
	int			done = 0;
	int			each;

	if (origin == NULL || !matched(fcinfo, text, (int) (origin - text.start), &found))
		return BY_TWIN;
	each = 2 * ((int32 *) ARR_DATA_PTR(PG_GETARG_ARRAYTYPE_P(1)))[0] + 2;
	for (int i = 0; i < found.count; i += 2)
	{
		if (i % each == 0)
		{
			if (!add_piece(&pieces, text, done, found.values[i]))
				return BY_TWIN;
			done = found.values[i + 1];
		}
		if ((i % each == 0 || PG_GETARG_BOOL(4)) && !add_piece(&pieces, text, found.values[i], found.values[i + 1]))
			return BY_TWIN;
	}
	return add_piece(&pieces, text, done, SPAN_SIZE(text)) ? spans_datum(&pieces) : BY_TWIN;
}
