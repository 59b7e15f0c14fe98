/*
 * patterns.c
 *	  The server's regular expressions, where they are simple enough to do without its engine.
 *
 * A simple pattern is a row of character classes, each with a count, in which no class that may
 * stop early shares a character with what can follow it.  It then matches in one way only, by
 * taking all that each class can, and so as the server would.
 */
#include "postgres.h"

#include <limits.h>

#include "catalog/pg_collation.h"
#include "utils/fmgrprotos.h"

#include "native.h"

#define MOST_ATOMS	48
#define MOST_GROUPS 9
/* A failed attempt starts again one character on, so long texts are for the server. */
#define LONGEST		1000

typedef struct Atom
{
	uint64		ascii[2];
	bool		others;
	int			least;
	int			most;
} Atom;

typedef struct Simple
{
	Span		source;
	bool		usable;
	bool		at_start;
	bool		at_end;
	int			count;
	Atom		atoms[MOST_ATOMS];
	int			groups;
	int			opens[MOST_GROUPS + 1]; /* the atom at which each group starts */
	int			closes[MOST_GROUPS + 1];
} Simple;

typedef struct Match
{
	const char *before[MOST_ATOMS + 1]; /* where each atom starts, and the last ends */
} Match;

static bool
accepts(Span *rest, char wanted)
{
	if (rest->start == rest->end || *rest->start != wanted)
		return false;
	rest->start++;
	return true;
}

/* An ASCII character that stands for itself, or is escaped; else -1. */
static int
read_character(Span *rest, const char *special)
{
	static const char letters[] = "tnvfr";
	bool		escaped = accepts(rest, '\\');
	char		byte = rest->start < rest->end ? *rest->start++ : (char) 0x80;

	if (IS_HIGHBIT_SET(byte))
		return -1;
	if (!escaped)
		return strchr(special, byte) ? -1 : byte;
	if (strchr(letters, byte))
		return '\t' + (int) (strchr(letters, byte) - letters);
	return (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z') ? -1 : byte;
}

static bool
read_class(Span *rest, Atom *atom)
{
	bool		bracket = accepts(rest, '[');

	atom->others = bracket && accepts(rest, '^');
	do
	{
		int			low = read_character(rest, bracket ? "[]-" : "^$.[]|()?*+{}");
		int			high = bracket && accepts(rest, '-') ? read_character(rest, "[]-") : low;

		if (low < 0 || high < low)
			return false;
		for (int code = low; code <= high; code++)
			atom->ascii[code / 64] |= UINT64CONST(1) << code % 64;
	} while (bracket && !accepts(rest, ']'));
	for (int i = 0; atom->others && i < 2; i++)
		atom->ascii[i] = ~atom->ascii[i];
	return true;
}

/* The server takes none above 255.  Gives -1 for none. */
static int
read_number(Span *rest)
{
	int			number = -1;

	while (rest->start < rest->end && *rest->start >= '0' && *rest->start <= '9' && number < 256)
		number = Max(number, 0) * 10 + (*rest->start++ - '0');
	return number;
}

static bool
read_count(Span *rest, Atom *atom)
{
	atom->least = atom->most = 1;
	if (accepts(rest, '+'))
		atom->most = INT_MAX;
	else if (accepts(rest, '*'))
		atom->least = 0, atom->most = INT_MAX;
	else if (accepts(rest, '?'))
		atom->least = 0;
	else if (accepts(rest, '{'))
	{
		atom->least = atom->most = read_number(rest);
		if (accepts(rest, ',') && (atom->most = read_number(rest)) < 0)
			atom->most = INT_MAX;
		return accepts(rest, '}') && atom->least >= 0 && atom->least < 256 && atom->most > 0 &&
			atom->least <= atom->most && (atom->most < 256 || atom->most == INT_MAX);
	}
	return true;
}

static bool
read_atoms(Span rest, Simple *simple)
{
	int			open[MOST_GROUPS];
	int			depth = 0;

	while (rest.start < rest.end)
		if (accepts(&rest, '('))
		{
			if (simple->groups == MOST_GROUPS)
				return false;
			simple->opens[open[depth++] = ++simple->groups] = simple->count;
		}
		else if (depth > 0 && accepts(&rest, ')'))
			simple->closes[open[--depth]] = simple->count;
		else if (simple->count == 0 && accepts(&rest, '^'))
			simple->at_start = true;
		else if (accepts(&rest, '$'))
			simple->at_end = true;
		else if (simple->at_end || simple->count == MOST_ATOMS ||
				 !read_class(&rest, &simple->atoms[simple->count]) ||
				 !read_count(&rest, &simple->atoms[simple->count++]))
			return false;
	simple->closes[0] = simple->count;
	return depth == 0;
}

static bool
has_one_way(const Simple *simple)
{
	bool		takes_some = false;

	for (int i = 0; i < simple->count; i++)
	{
		const Atom *atom = &simple->atoms[i];

		takes_some |= atom->least > 0;
		for (const Atom *next = atom + 1; atom->least < atom->most && next < simple->atoms + simple->count; next++)
		{
			if ((atom->ascii[0] & next->ascii[0]) || (atom->ascii[1] & next->ascii[1]) || (atom->others && next->others))
				return false;
			if (next->least > 0)
				break;
		}
	}
	return takes_some;
}

/* The second argument as a simple pattern for this text, or NULL. */
static const Simple *
simple_pattern(FunctionCallInfo fcinfo, Span text)
{
	Simple	  **kept = (Simple **) plruby_call_cache(fcinfo);
	Span		source = SPAN_ARG(1);
	Simple	   *simple = *kept;

	if (simple == NULL || SPAN_SIZE(simple->source) != SPAN_SIZE(source) ||
		memcmp(simple->source.start, source.start, SPAN_SIZE(source)) != 0)
	{
		*kept = NULL;
		if (simple != NULL)
			pfree(simple);
		simple = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(Simple) + SPAN_SIZE(source));
		simple->source.start = memcpy(simple + 1, source.start, SPAN_SIZE(source));
		simple->source.end = simple->source.start + SPAN_SIZE(source);
		simple->usable = read_atoms(source, simple) && has_one_way(simple);
		*kept = simple;
	}
	if (SPAN_SIZE(text) > LONGEST && !simple->at_start && (simple->count > 1 || simple->at_end))
		return NULL;
	return simple->usable ? simple : NULL;
}

static bool
matches_at(const Simple *simple, const char *at, const char *end, Match *match)
{
	for (int i = 0; i < simple->count; i++)
	{
		const Atom *atom = &simple->atoms[i];
		int			count = 0;

		match->before[i] = at;
		for (; count < atom->most && at < end; count++, next_code(&at))
			if (!(IS_HIGHBIT_SET(*at) ? atom->others : atom->ascii[*at / 64] >> *at % 64 & 1))
				break;
		if (count < atom->least)
			return false;
	}
	match->before[simple->count] = at;
	return !simple->at_end || at == end;
}

static bool
find(const Simple *simple, Span text, const char *at, Match *match)
{
	for (; at < text.end && (at == text.start || !simple->at_start); next_code(&at))
	{
		CHECK_FOR_INTERRUPTS();
		if (matches_at(simple, at, text.end, match))
			return true;
	}
	return false;
}

static Span
group(const Simple *simple, const Match *match, int number)
{
	return (Span) {match->before[simple->opens[number]], match->before[simple->closes[number]]};
}

static void
add_groups(Spans *spans, const Simple *simple, const Match *match, int first, int last)
{
	for (int number = first; number <= last; number++)
		spans_add(spans, group(simple, match, number).start, group(simple, match, number).end);
}

/* One of the server's functions, with these arguments and under collation "C". */
static Datum
by_server(PGFunction function, FunctionCallInfo fcinfo)
{
	LOCAL_FCINFO(call, 4);
	Datum		result;

	InitFunctionCallInfoData(*call, NULL, fcinfo->nargs, C_COLLATION_OID, NULL, NULL);
	memcpy(call->args, fcinfo->args, fcinfo->nargs * sizeof(NullableDatum));
	result = function(call);
	fcinfo->isnull = call->isnull;
	return result;
}

NATIVE(re_captures)
{
	Span		text = SPAN_ARG(0);
	const Simple *simple = simple_pattern(fcinfo, text);
	Spans		captures = {0};
	Match		match;

	if (simple == NULL)
		return by_server(regexp_match_no_flags, fcinfo);
	if (!find(simple, text, text.start, &match))
		PG_RETURN_NULL();
	add_groups(&captures, simple, &match, simple->groups > 0, simple->groups);
	return spans_datum(&captures);
}

static bool
has_plain_flags(Span flags)
{
	return span_is(flags, "g") || span_is(flags, "");
}

static void
append_replacement(StringInfo result, Span rest, const Simple *simple, const Match *match)
{
	while (rest.start < rest.end)
	{
		char		next = SPAN_SIZE(rest) > 1 && *rest.start == '\\' ? rest.start[1] : '\0';
		int			number = next == '&' ? 0 : next >= '1' && next <= '9' ? next - '0' : -1;

		if (number < 0)
			appendStringInfoChar(result, *rest.start);
		else if (number <= simple->groups)
			appendBinaryStringInfo(result, group(simple, match, number).start, SPAN_SIZE(group(simple, match, number)));
		rest.start += number >= 0 || next == '\\' ? 2 : 1;
	}
}

NATIVE(re_sub)
{
	Span		text = SPAN_ARG(0);
	Span		replacement = SPAN_ARG(2);
	Span		flags = SPAN_ARG(3);
	const Simple *simple = has_plain_flags(flags) ? simple_pattern(fcinfo, text) : NULL;
	const char *done = text.start;
	StringInfoData result;
	Match		match;

	if (simple == NULL)
		return by_server(textregexreplace, fcinfo);
	text_begin(&result);
	while ((done == text.start || SPAN_SIZE(flags) > 0) && find(simple, text, done, &match))
	{
		appendBinaryStringInfo(&result, done, (int) (match.before[0] - done));
		append_replacement(&result, replacement, simple, &match);
		done = match.before[simple->count];
	}
	appendBinaryStringInfo(&result, done, (int) (text.end - done));
	return text_finish(&result);
}

static Datum
pieces(FunctionCallInfo fcinfo, bool with_groups)
{
	Span		text = SPAN_ARG(0);
	Span		flags = SPAN_ARG(2);
	const Simple *simple = has_plain_flags(flags) ? simple_pattern(fcinfo, text) : NULL;
	const char *done = text.start;
	Spans		result = {0};
	Match		match;

	if (simple == NULL || (with_groups && simple->groups == 0))
		return BY_TWIN;
	while ((done == text.start || SPAN_SIZE(flags) > 0) && find(simple, text, done, &match))
	{
		spans_add(&result, done, match.before[0]);
		add_groups(&result, simple, &match, 0, with_groups ? simple->groups : 0);
		done = match.before[simple->count];
	}
	spans_add(&result, done, text.end);
	return spans_datum(&result);
}

NATIVE(re_pieces)
{
	return pieces(fcinfo, false);
}

NATIVE(re_group_pieces)
{
	return pieces(fcinfo, true);
}

NATIVE(re_fields)
{
	Span		text = SPAN_ARG(0);
	const Simple *simple = simple_pattern(fcinfo, text);
	const char *done = text.start;
	Spans		result = {0};
	Match		match;

	if (simple == NULL)
		return by_server(regexp_split_to_array_no_flags, fcinfo);
	for (; find(simple, text, done, &match); done = match.before[simple->count])
		spans_add(&result, done, match.before[0]);
	spans_add(&result, done, text.end);
	return spans_datum(&result);
}

NATIVE(re_column)
{
	int64		step = (int64) PG_GETARG_INT32(1) + 2;
	int64		number = PG_GETARG_INT32(2);
	Items		items;
	int		   *indexes;
	int			count = 0;

	if (step < 2 || step > PG_INT16_MAX || number < 0 || number > step || !items_spread_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	indexes = palloc(items.count * sizeof(int));
	for (int64 index = number + 1; index < items.count - 1; index += step)
		indexes[count++] = (int) index;
	return items_picked(&items, indexes, count);
}
