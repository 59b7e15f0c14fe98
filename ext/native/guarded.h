/*
 * guarded.h
 *	  Let AddressSanitizer see the ends of what the C bodies allocate and are given.
 *
 * To it, a memory context is one block.  So in such a build each allocation and
 * each argument gets a block of its own, which is freed with the context.
 */
#ifndef PLRUBY_GUARDED_H
#define PLRUBY_GUARDED_H

#include <malloc.h>

#include "utils/lsyscache.h"
#include "utils/memutils.h"

static inline void *
guarded(Size size)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	if (!AllocSizeIsValid(size))
		elog(ERROR, "invalid memory alloc request size %zu", size);
	*callback = (MemoryContextCallback) {.func = free,.arg = calloc(size, 1)};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
	return callback->arg;
}

static inline void *
guarded_again(void *old, Size size)
{
	return memcpy(guarded(size), old, Min(size, malloc_usable_size(old)));
}

static inline Datum
run_body(PGFunction body, FunctionCallInfo given)
{
	Size		size = SizeForFunctionCallInfo(given->nargs);
	FunctionCallInfo copy = memcpy(guarded(size), given, size);
	Datum		result;

	for (int i = 0; i < given->nargs; i++)
	{
		Pointer		value = DatumGetPointer(given->args[i].value);
		Oid			type = get_fn_expr_argtype(given->flinfo, i);

		if (!given->args[i].isnull && get_typlen(type) == -1 && VARATT_IS_4B_U(value))
			copy->args[i].value = PointerGetDatum(memcpy(guarded(VARSIZE(value)), value, VARSIZE(value)));
	}
	result = body(copy);
	given->isnull = copy->isnull;
	return result;
}

#define palloc(size)				 guarded(size)
#define palloc0(size)				 guarded(size)
#define palloc_extended(size, flags) guarded(size)
#define repalloc(old, size)			 guarded_again(old, size)

#endif							/* PLRUBY_GUARDED_H */
