/*
 * letters.c
 *	  Case mapping, and the lists of characters that delete, count and tr take.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "native.h"

#define PAGE_CODES	256
#define PAGES		(0x110000 / PAGE_CODES)
#define MOST_RANGES 64

/* What some neighbouring characters become.  Each one's text ends where the next one's starts. */
typedef struct Page
{
	uint16		starts[PAGE_CODES + 1];
	char		bytes[FLEXIBLE_ARRAY_MEMBER];
} Page;

/*
 * Unicode's tables stand once, in the twins, and Ruby maps each character
 * whatever its neighbours.  So ask the twin for a page, a character to a line.
 */
static Page *
ask_for_page(FunctionCallInfo fcinfo, int first)
{
	Datum		given = PG_GETARG_DATUM(0);
	StringInfoData lines;
	Span		answer;
	Page	   *page;
	int			size = 0;
	int			count = 0;

	text_begin(&lines);
	for (int code = first; code < first + PAGE_CODES; code++)
	{
		unsigned char bytes[8] = {0};

		if (code >= 0x80)
			appendStringInfoString(&lines, (char *) unicode_to_utf8(code, bytes));
		appendStringInfoChar(&lines, '\n');
	}
	fcinfo->args[0].value = text_finish(&lines);
	answer = span_of(BY_TWIN);
	fcinfo->args[0].value = given;

	page = MemoryContextAllocZero(TopMemoryContext, offsetof(Page, bytes) + SPAN_SIZE(answer));
	for (const char *at = answer.start; at < answer.end && count < PAGE_CODES; at++)
		if (*at == '\n')
			page->starts[++count] = size;
		else
			page->bytes[size++] = *at;
	return page;
}

static Datum
mapped(FunctionCallInfo fcinfo, Page **pages, char low, char high, int shift)
{
	Span		rest = SPAN_ARG(0);
	StringInfoData result;

	text_begin(&result);
	while (rest.start < rest.end)
	{
		int			code;
		Page	  **page;
		uint16	   *start;

		enlargeStringInfo(&result, SPAN_SIZE(rest));
		for (; rest.start < rest.end && !IS_HIGHBIT_SET(*rest.start); rest.start++)
			result.data[result.len++] = *rest.start + (*rest.start >= low && *rest.start <= high ? shift : 0);
		if (rest.start == rest.end)
			break;
		CHECK_FOR_INTERRUPTS();
		code = next_code(&rest.start);
		if (code / PAGE_CODES >= PAGES)
			return BY_TWIN;
		page = &pages[code / PAGE_CODES];
		if (*page == NULL)
			*page = ask_for_page(fcinfo, code - code % PAGE_CODES);
		start = &(*page)->starts[code % PAGE_CODES];
		appendBinaryStringInfo(&result, (*page)->bytes + start[0], start[1] - start[0]);
	}
	return text_finish(&result);
}

NATIVE(str_downcase)
{
	static Page *pages[PAGES];

	return mapped(fcinfo, pages, 'A', 'Z', 'a' - 'A');
}

NATIVE(str_upcase)
{
	static Page *pages[PAGES];

	return mapped(fcinfo, pages, 'a', 'z', 'A' - 'a');
}

NATIVE(str_capitalize)
{
	Span		whole = SPAN_ARG(0);
	StringInfoData result;

	text_begin(&result);
	for (const char *at = whole.start; at < whole.end; at++)
	{
		if (IS_HIGHBIT_SET(*at))
			return BY_TWIN;
		CHECK_FOR_INTERRUPTS();
		appendStringInfoChar(&result, at == whole.start ? pg_ascii_toupper(*at) : pg_ascii_tolower(*at));
	}
	return text_finish(&result);
}

/* One argument of delete or count, such as "a-z" or "^aeiou". */
typedef struct CharacterList
{
	bool		negated;
	int			count;
	int		   *bounds;
} CharacterList;

/* False for a range that runs backwards. */
static bool
read_list(Span rest, CharacterList *list)
{
	list->negated = SPAN_SIZE(rest) > 1 && *rest.start == '^';
	rest.start += list->negated;
	list->count = 0;
	list->bounds = palloc(2 * sizeof(int) * (Size) SPAN_SIZE(rest));
	while (rest.start < rest.end)
	{
		int			low;
		int			high;

		rest.start += *rest.start == '\\' && SPAN_SIZE(rest) > 1;
		low = high = next_code(&rest.start);
		if (SPAN_SIZE(rest) > 1 && *rest.start == '-')
		{
			rest.start++;
			if ((high = next_code(&rest.start)) < low)
				return false;
		}
		list->bounds[list->count++] = low;
		list->bounds[list->count++] = high;
	}
	return true;
}

static bool
is_listed(const CharacterList *list, int code)
{
	if (list->count > MOST_RANGES)
		CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < list->count; i += 2)
		if (code >= list->bounds[i] && code <= list->bounds[i + 1])
			return !list->negated;
	return list->negated;
}

/*
 * The text without the characters that are in all the lists, or with `repeats` only without those
 * of them that follow their like.  Its start is NULL for odd lists.
 */
static Span
without_listed(Span whole, Datum given, bool repeats)
{
	Items		items;
	CharacterList *lists;
	char	   *result;
	char	   *out;
	int			previous = -1;

	if (!items_spread_of(given, &items) || (items.count == 0 && !repeats))
		return (Span) {0};
	lists = palloc(items.count * sizeof(CharacterList));
	for (int i = 0; i < items.count; i++)
		if (item_is_null(&items, i) || !read_list(span_of(items.values[i]), &lists[i]))
			return (Span) {0};
	out = result = palloc(SPAN_SIZE(whole));
	for (const char *at = whole.start; at < whole.end;)
	{
		const char *from = at;
		int			code = next_code(&at);
		int			i = 0;

		CHECK_FOR_INTERRUPTS();
		while (i < items.count && is_listed(&lists[i], code))
			i++;
		while ((i < items.count || (repeats && code != previous)) && from < at)
			*out++ = *from++;
		previous = code;
	}
	return (Span) {result, out};
}

NATIVE(str_delete)
{
	Span		kept = without_listed(SPAN_ARG(0), PG_GETARG_DATUM(1), false);

	return kept.start == NULL ? BY_TWIN : span_datum(kept);
}

NATIVE(str_squeeze)
{
	Span		kept = without_listed(SPAN_ARG(0), PG_GETARG_DATUM(1), true);

	return kept.start == NULL ? BY_TWIN : span_datum(kept);
}

NATIVE(str_count)
{
	Span		whole = SPAN_ARG(0);
	Span		kept = without_listed(whole, PG_GETARG_DATUM(1), false);

	return kept.start == NULL ? BY_TWIN : Int32GetDatum(span_characters(whole) - span_characters(kept));
}

/* False where the places in a list are not plain: a range of one character, or one past U+D7FF. */
static bool
read_places(Span given, CharacterList *list)
{
	int			before[2] = {0, 0};

	for (const char *at = given.start; at < given.end;)
	{
		int			code = next_code(&at);

		if (before[1] == '-' && (before[0] == code || code >= 0xD800))
			return false;
		before[0] = before[1];
		before[1] = code;
	}
	return read_list(given, list) && list->count <= 4 * MOST_RANGES;
}

/* The last place of a character in the list, or -1.  A negated list has one place, past all others. */
static int
place_in(const CharacterList *list, int code)
{
	int			place = -1;
	int			passed = 0;

	for (int i = 0; i < list->count; i += 2)
	{
		if (code >= list->bounds[i] && code <= list->bounds[i + 1])
			place = passed + code - list->bounds[i];
		passed += list->bounds[i + 1] - list->bounds[i] + 1;
	}
	return !list->negated ? place : place < 0 ? PG_INT32_MAX : -1;
}

/* The character at a place, or else the last; 0 in an empty list. */
static int
code_at(const CharacterList *list, int place)
{
	for (int i = 0; i < list->count; i += 2)
	{
		if (place <= list->bounds[i + 1] - list->bounds[i])
			return list->bounds[i] + place;
		place -= list->bounds[i + 1] - list->bounds[i] + 1;
	}
	return list->count > 0 ? list->bounds[list->count - 1] : 0;
}

NATIVE(str_tr)
{
	Span		rest = SPAN_ARG(0);
	CharacterList list;
	CharacterList target;
	StringInfoData result;

	if (!read_places(SPAN_ARG(1), &list) || !read_places(SPAN_ARG(2), &target) || target.negated || list.count == 0)
		return BY_TWIN;
	text_begin(&result);
	while (rest.start < rest.end)
	{
		unsigned char bytes[8] = {0};
		int			code = next_code(&rest.start);
		int			place = place_in(&list, code);

		CHECK_FOR_INTERRUPTS();
		if (place >= 0)
			code = code_at(&target, place);
		if (code >= 0x80)
			appendStringInfoString(&result, (char *) unicode_to_utf8(code, bytes));
		else if (code > 0)
			appendStringInfoCharMacro(&result, (char) code);
	}
	return text_finish(&result);
}
