/*
 * spans.c
 *	  Parts of a text, and the texts and arrays that are made of them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "native.h"

Span
span_of(Datum value)
{
	text	   *whole = DatumGetTextPP(value);

	return (Span) {VARDATA_ANY(whole), VARDATA_ANY(whole) + VARSIZE_ANY_EXHDR(whole)};
}

Datum
span_datum(Span span)
{
	return PointerGetDatum(cstring_to_text_with_len(span.start, SPAN_SIZE(span)));
}

int
span_characters(Span span)
{
	int			count = 0;

	for (const char *at = span.start; at < span.end; at++)
		count += !is_inside_character(*at);
	return count;
}

/* Where that many characters end.  Backwards from the end if it is negative; NULL if there are fewer. */
const char *
span_skip(Span span, int64 characters)
{
	const char *at = characters < 0 ? span.end : span.start;

	for (; characters > 0 && at < span.end; characters--)
		at += IS_HIGHBIT_SET(*at) ? pg_utf_mblen((const unsigned char *) at) : 1;
	while (characters < 0 && at > span.start)
		characters += !is_inside_character(*--at);
	return characters == 0 ? at : NULL;
}

const char *
span_find(Span span, Span part)
{
	CHECK_FOR_INTERRUPTS();
	return memmem(span.start, SPAN_SIZE(span), part.start, SPAN_SIZE(part));
}

void
spans_add(Spans *spans, const char *start, const char *end)
{
	if (spans->count == spans->room)
	{
		Size		bytes = (Size) (spans->room = spans->room * 2 + 16) * sizeof(Span);

		CHECK_FOR_INTERRUPTS();
		spans->items = spans->items ? repalloc(spans->items, bytes) : palloc(bytes);
	}
	spans->items[spans->count++] = (Span) {start, end};
}

/* A text[], written in one piece: construct_array() would first need a copy of each. */
Datum
spans_datum(const Spans *spans)
{
	Size		size = 0;
	Size		header = ARR_OVERHEAD_NONULLS(1);
	bool		nulls = false;
	ArrayType  *array;
	char	   *at;

	if (spans->count == 0)
		return PointerGetDatum(construct_empty_array(TEXTOID));
	for (int i = 0; i < spans->count; i++)
		if (spans->items[i].start == NULL)
			nulls = true;
		else
			size += INTALIGN(VARHDRSZ + SPAN_SIZE(spans->items[i]));
	if (nulls)
		header = ARR_OVERHEAD_WITHNULLS(1, spans->count);
	array = palloc0(header + size);
	SET_VARSIZE(array, header + size);
	array->ndim = 1;
	array->dataoffset = nulls ? header : 0;
	array->elemtype = TEXTOID;
	ARR_DIMS(array)[0] = spans->count;
	ARR_LBOUND(array)[0] = 1;
	at = ARR_DATA_PTR(array);
	for (int i = 0; i < spans->count; i++)
	{
		Span		item = spans->items[i];

		if (item.start == NULL)
			continue;
		if (nulls)
			ARR_NULLBITMAP(array)[i / 8] |= 1 << (i % 8);
		SET_VARSIZE(at, VARHDRSZ + SPAN_SIZE(item));
		memcpy(at + VARHDRSZ, item.start, SPAN_SIZE(item));
		at += INTALIGN(VARHDRSZ + SPAN_SIZE(item));
	}
	return PointerGetDatum(array);
}

/* Start a text to append to. */
void
text_begin(StringInfo text)
{
	initStringInfo(text);
	text->len = VARHDRSZ;
}

Datum
text_finish(StringInfo text)
{
	SET_VARSIZE(text->data, text->len);
	return PointerGetDatum(text->data);
}
