/*
 * overflow.c
 *	  The hint of an Integer's overflow.
 *
 * Arithmetic is the server's own, and so is its error.  Calls do not load this
 * library, but where something else has, a plpgsql plugin adds the way out.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_proc.h"
#include "commands/proclang.h"
#include "plpgsql.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "plruby.h"

static PLpgSQL_plugin plugin;

static bool
is_written_in_ruby(Oid function)
{
	HeapTuple	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Oid			language;

	if (!HeapTupleIsValid(tuple))
		return false;
	language = ((Form_pg_proc) GETSTRUCT(tuple))->prolang;
	ReleaseSysCache(tuple);
	return language == get_language_oid("plruby", true);
}

static bool
needs_hint(PLpgSQL_execstate *state)
{
	MemoryContext outer = MemoryContextSwitchTo(CurTransactionContext);
	ErrorData  *error = CopyErrorData();
	bool		needs = error->hint == NULL && error->message != NULL &&
		strstr(error->message, "bigint") != NULL && is_written_in_ruby(state->func->fn_oid);

	FreeErrorData(error);
	MemoryContextSwitchTo(outer);
	return needs;
}

static void
describe_error(void *state)
{
	plugin.error_callback(state);
	if (geterrcode() == ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE && IsTransactionState() &&
		needs_hint(state))
		errhint("For Integers past 64 bits, start the body with the line \"# integers: big\".");
}

/* plpgsql has just pushed its own callback, and will pop whichever is there. */
static void
start_call(PLpgSQL_execstate *state, PLpgSQL_function *function)
{
	(void) function;
	if (error_context_stack != NULL && error_context_stack->arg == state &&
		error_context_stack->callback == plugin.error_callback)
		error_context_stack->callback = describe_error;
}

/* There is room for one plugin, and a debugger's comes first. */
void
plruby_hint_at_overflows(void)
{
	void	  **slot = find_rendezvous_variable("PLpgSQL_plugin");

	plugin.func_beg = start_call;
	if (*slot == NULL)
		*slot = &plugin;
}
