/*
 * native.h
 *	  What the helpers' C bodies share.
 *
 * Each helper that plx_py/ir/functions.py calls NATIVE has a body here, and
 * keeps its SQL one as plruby.sql_NAME.  That twin defines the helper: a C body
 * leaves to it whatever is rare, and every error that Ruby would raise.  Anyone
 * may call a helper with any arguments, so a body trusts none of them.
 */
#ifndef PLRUBY_NATIVE_H
#define PLRUBY_NATIVE_H

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/jsonb.h"

/* twins.c */
extern bool plruby_native_helpers;
extern Datum plruby_call_twin(FunctionCallInfo fcinfo);
extern void **plruby_call_cache(FunctionCallInfo fcinfo);
extern Oid	plruby_helper_beside(FunctionCallInfo fcinfo, const char *name);

#define BY_TWIN plruby_call_twin(fcinfo)

static inline bool
has_null_argument(FunctionCallInfo fcinfo)
{
	for (int i = 0; i < fcinfo->nargs; i++)
		if (fcinfo->args[i].isnull)
			return true;
	return false;
}

#ifdef __SANITIZE_ADDRESS__
#include "guarded.h"
#else
#define run_body(body, fcinfo) body(fcinfo)
#endif

#define NATIVE_IF(name, condition) \
	static inline Datum body_of_##name(FunctionCallInfo fcinfo); \
	PG_FUNCTION_INFO_V1(plruby_##name); \
	Datum plruby_##name(PG_FUNCTION_ARGS) \
	{ \
		return plruby_native_helpers && (condition) ? run_body(body_of_##name, fcinfo) : BY_TWIN; \
	} \
	static inline Datum body_of_##name(FunctionCallInfo fcinfo)

/* A body that sees no NULL, and one that may. */
#define NATIVE(name)			NATIVE_IF(name, !has_null_argument(fcinfo))
#define NATIVE_WITH_NULLS(name) NATIVE_IF(name, true)

/*
 * Valid UTF-8, since only such a database gets the C bodies.  In a list of
 * Spans, a start of NULL stands for SQL's NULL.
 */
typedef struct Span
{
	const char *start;
	const char *end;
} Span;

typedef struct Spans
{
	Span	   *items;
	int			count;
	int			room;
} Spans;

/* spans.c */
extern Span span_of(Datum value);
extern Datum span_datum(Span span);
extern int	span_characters(Span span);
extern const char *span_skip(Span span, int64 characters);
extern const char *span_find(Span span, Span part);
extern void spans_add(Spans *spans, const char *start, const char *end);
extern Datum spans_datum(const Spans *spans);
extern void text_begin(StringInfo text);
extern Datum text_finish(StringInfo text);

#define SPAN_ARG(n)		span_of(PG_GETARG_DATUM(n))
#define SPAN_SIZE(span) ((int) ((span).end - (span).start))

static inline bool
span_is(Span span, const char *word)
{
	return (size_t) SPAN_SIZE(span) == strlen(word) && memcmp(span.start, word, strlen(word)) == 0;
}

static inline bool
is_inside_character(char byte)
{
	return (byte & 0xC0) == 0x80;
}

static inline bool
is_ruby_space(int code)
{
	return code == ' ' || (code >= '\t' && code <= '\r');
}

/* The code point at *at, which moves past it. */
static inline int
next_code(const char **at)
{
	const unsigned char *bytes = (const unsigned char *) *at;

	if (*bytes < 0x80)
		return *(*at)++;
	*at += pg_utf_mblen(bytes);
	return (int) utf8_to_unicode(bytes);
}

/* numbers.c */
extern char *plain_float_text(double value);

/* json_scalars.c */
extern bool json_is_string(Jsonb *json, Span *string);

/* The elements of an array of one dimension that counts from 1. */
typedef struct Items
{
	AnyArrayType *array;
	int			count;
	Oid			type;
	int16		length;
	bool		by_value;
	char		alignment;
	Datum	   *values;			/* NULL until they are spread */
	bool	   *nulls;			/* may stay NULL */
} Items;

/* items.c */
extern bool items_of(Datum value, Items *items);
extern bool items_spread_of(Datum value, Items *items);
extern void items_spread(Items *items);
extern bool items_get(const Items *items, int64 index, Datum *value);
extern bool items_are_keys(const Items *items, Oid collation);
extern Datum items_picked(const Items *items, const int *indexes, int count);
extern Datum integers_datum(const int32 *values, int count);
extern Datum bigints_datum(const int64 *values, int count);

static inline bool
item_is_null(const Items *items, int index)
{
	return items->nulls != NULL && items->nulls[index];
}

#endif							/* PLRUBY_NATIVE_H */
