/*
 * keys.c
 *	  Telling elements apart: uniq, grouping, set operations, and the index of a Hash.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/fmgrprotos.h"

#include "native.h"

/* So few are searched one by one, as plruby.hash_index_size has it. */
#define FEW_KEYS 32

typedef struct Key
{
	bool		isnull;
	int64		number;
	Span		text;			/* its start is NULL for a number */
} Key;

static bool
is_integer(Oid type)
{
	return type == INT4OID || type == INT8OID;
}

static inline Key
key_of(Oid type, Datum value, bool isnull)
{
	if (isnull)
		return (Key) {.isnull = true};
	if (type == TEXTOID)
		return (Key) {.text = span_of(value)};
	return (Key) {.number = type == INT8OID ? DatumGetInt64(value) :
		type == BOOLOID ? DatumGetBool(value) : DatumGetInt32(value)};
}

static inline Key
key_at(const Items *items, int64 index)
{
	Datum		value = 0;
	bool		found = items_get(items, index, &value);

	return key_of(items->type, value, !found);
}

static inline bool
is_same(Key a, Key b)
{
	return a.isnull == b.isnull && a.number == b.number && SPAN_SIZE(a.text) == SPAN_SIZE(b.text) &&
		(SPAN_SIZE(a.text) == 0 || memcmp(a.text.start, b.text.start, SPAN_SIZE(a.text)) == 0);
}

/* As hashtext() and hashint8(), since the twins read the indexes that we write. */
static uint32
hash_of(Key key)
{
	if (key.isnull)
		return 0;
	if (key.text.start != NULL)
		return hash_bytes((const unsigned char *) key.text.start, SPAN_SIZE(key.text));
	return DatumGetUInt32(DirectFunctionCall1(hashint8, Int64GetDatum(key.number)));
}

static int
index_size(int count)
{
	int			size = FEW_KEYS;

	while (size / 3 < count && size < 1 << 30)
		size *= 2;
	return count < FEW_KEYS ? 0 : size;
}

/* Distinct keys, numbered from 0 as they come. */
typedef struct Seen
{
	Key		   *keys;
	int			count;
	int32	   *cells;
	int			size;
} Seen;

static Seen
seen_for(int most)
{
	int			size = index_size(most);

	return (Seen) {
		.keys = palloc_extended(most * sizeof(Key), MCXT_ALLOC_HUGE),
		.cells = size ? palloc_extended(size * sizeof(int32), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO) : NULL,
		.size = size,
	};
}

/* The key's number, or -1 if it is new and not to be added. */
static int
number_of(Seen *seen, Key key, bool add)
{
	uint32		cell = 0;

	CHECK_FOR_INTERRUPTS();
	if (seen->size == 0)
	{
		for (int i = 0; i < seen->count; i++)
			if (is_same(seen->keys[i], key))
				return i;
	}
	else
		for (cell = hash_of(key); seen->cells[cell &= seen->size - 1] > 0; cell++)
			if (is_same(seen->keys[seen->cells[cell] - 1], key))
				return seen->cells[cell] - 1;
	if (!add)
		return -1;
	seen->keys[seen->count++] = key;
	if (seen->size > 0)
		seen->cells[cell] = seen->count;
	return seen->count - 1;
}

/* For each distinct element of the first argument, its first index and how often it comes. */
typedef struct Tally
{
	Items		items;
	int			count;
	int		   *firsts;
	int64	   *counts;
} Tally;

static bool
tallied(FunctionCallInfo fcinfo, Tally *tally)
{
	Items	   *items = &tally->items;
	Seen		seen;

	if (!items_spread_of(PG_GETARG_DATUM(0), items) || !items_are_keys(items, PG_GET_COLLATION()))
		return false;
	seen = seen_for(items->count);
	tally->firsts = palloc(items->count * sizeof(int));
	tally->counts = palloc0(items->count * sizeof(int64));
	for (int i = 0; i < items->count; i++)
	{
		int			number = number_of(&seen, key_at(items, i), true);

		if (tally->counts[number]++ == 0)
			tally->firsts[number] = i;
	}
	tally->count = seen.count;
	return true;
}

NATIVE(ary_uniq)
{
	Tally		tally;

	return tallied(fcinfo, &tally) ? items_picked(&tally.items, tally.firsts, tally.count) : BY_TWIN;
}

NATIVE(ary_counts)
{
	Tally		tally;

	return tallied(fcinfo, &tally) ? bigints_datum(tally.counts, tally.count) : BY_TWIN;
}

NATIVE(ary_firsts)
{
	Tally		tally;

	if (!tallied(fcinfo, &tally))
		return BY_TWIN;
	for (int i = 0; i < tally.count; i++)
		tally.firsts[i]++;
	return integers_datum(tally.firsts, tally.count);
}

/* The elements of the first argument that the second has, each once, or all those that it lacks. */
static Datum
sifted(FunctionCallInfo fcinfo, bool common)
{
	Items		items;
	Items		others;
	Seen		seen;
	bool	   *taken;
	int		   *kept;
	int			count = 0;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items) || !items_spread_of(PG_GETARG_DATUM(1), &others) ||
		!items_are_keys(&items, PG_GET_COLLATION()) || items.type != others.type)
		return BY_TWIN;
	seen = seen_for(others.count);
	for (int i = 0; i < others.count; i++)
		number_of(&seen, key_at(&others, i), true);
	taken = palloc0(seen.count * sizeof(bool));
	kept = palloc(items.count * sizeof(int));
	for (int i = 0; i < items.count; i++)
	{
		int			number = number_of(&seen, key_at(&items, i), false);

		if (common ? number >= 0 && !taken[number] : number < 0)
			kept[count++] = i;
		if (number >= 0)
			taken[number] = true;
	}
	return items_picked(&items, kept, count);
}

NATIVE(ary_common)
{
	return sifted(fcinfo, true);
}

NATIVE(ary_except)
{
	return sifted(fcinfo, false);
}

static Datum
indexed(FunctionCallInfo fcinfo, bool of_text)
{
	Items		keys;
	int			size;
	int32	   *cells;

	if (!items_spread_of(PG_GETARG_DATUM(0), &keys) || !(of_text || is_integer(keys.type)))
		return BY_TWIN;
	size = index_size(keys.count);
	cells = palloc0(size * sizeof(int32));
	for (int i = 0; size > 0 && i < keys.count; i++)
	{
		uint32		cell = hash_of(key_at(&keys, i));

		while (cells[cell &= size - 1] > 0)
			cell++;
		cells[cell] = i + 1;
		CHECK_FOR_INTERRUPTS();
	}
	return integers_datum(cells, size);
}

NATIVE(hash_index_text)
{
	return indexed(fcinfo, true);
}

NATIVE(hash_index_int)
{
	return indexed(fcinfo, false);
}

static Datum
searched(FunctionCallInfo fcinfo, Oid type)
{
	Key			key = key_of(type, PG_GETARG_DATUM(2), PG_ARGISNULL(2));
	Items		keys = {0};
	Items		index = {0};
	Datum		position;

	if ((!PG_ARGISNULL(0) && (!items_of(PG_GETARG_DATUM(0), &keys) || !(type == TEXTOID || is_integer(keys.type)))) ||
		(!PG_ARGISNULL(1) && !items_of(PG_GETARG_DATUM(1), &index)))
		return BY_TWIN;
	if (index.count == 0)
	{
		if (keys.count > 0)
			items_spread(&keys);
		for (int i = 0; i < keys.count; i++)
			if (is_same(key_at(&keys, i), key))
				PG_RETURN_INT32(i + 1);
		PG_RETURN_INT32(0);
	}
	for (int cell = hash_of(key) & (index.count - 1);; cell = (cell + 1) % index.count)
	{
		CHECK_FOR_INTERRUPTS();
		if (!items_get(&index, cell, &position) || DatumGetInt32(position) == 0)
			PG_RETURN_INT32(-cell - 1);
		if (DatumGetInt32(position) < 0 || is_same(key_at(&keys, DatumGetInt32(position) - 1), key))
			return position;
	}
}

NATIVE_WITH_NULLS(hash_find_text)
{
	return searched(fcinfo, TEXTOID);
}

NATIVE_WITH_NULLS(hash_find_int)
{
	return searched(fcinfo, INT8OID);
}

NATIVE_WITH_NULLS(heap_find)
{
	return searched(fcinfo, TEXTOID);
}
