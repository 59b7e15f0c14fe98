/*
 * errors.c
 *	  Have a run-time error speak of the Ruby.
 *
 * A plpgsql plugin puts its own context callback in the place of plpgsql's.
 * That does nothing until an error comes, and then reads the comments that
 * plx_py/emit/layout.py has put in the code.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_proc.h"
#include "plpgsql.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "plruby.h"

#define PLACE_START "-- ["

static PLpgSQL_plugin plugin;
static void **plugin_slot;

/* It marks a call as ours.  Its argument is the code of a DO block, or NULL. */
static void
our_call(void *code)
{
	(void) code;
}

/* NULL if the function has been replaced since this call began. */
static char *
code_of(PLpgSQL_execstate *state)
{
	ErrorContextCallback *frame = error_context_stack;
	HeapTuple	tuple;
	char	   *code = NULL;
	bool		isnull;

	while (frame != NULL && frame->arg != state)
		frame = frame->previous;
	if (frame != NULL && frame->previous != NULL && frame->previous->arg != NULL)
		return frame->previous->arg;

	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(state->func->fn_oid));
	if (!HeapTupleIsValid(tuple))
		return NULL;
#if PG_VERSION_NUM >= 180000
	if (ItemPointerEquals(&tuple->t_self, &state->func->cfunc.fn_tid))
#else
	if (ItemPointerEquals(&tuple->t_self, &state->func->fn_tid))
#endif
		code = TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &isnull));
	ReleaseSysCache(tuple);
	return code;
}

/* What stands in the brackets of the last place above a line, or NULL. */
static char *
place_above(const char *code, int number)
{
	const char *place = NULL;
	const char *end;

	for (int n = 1; code != NULL && n < number; n++)
	{
		code += strspn(code, " \t");
		if (strncmp(code, PLACE_START, strlen(PLACE_START)) == 0)
			place = code + strlen(PLACE_START);
		if ((code = strchr(code, '\n')) != NULL)
			code++;
	}
	if (place == NULL)
		return NULL;
	for (end = place; *end != '\0' && *end != '\n'; end++)
		if (end[0] == ']' && strchr(" \r\n", end[1]) != NULL)
			return pnstrdup(place, end - place);
	return NULL;
}

static void
hint_at_big_integers(void)
{
	ErrorData  *error = CopyErrorData();

	if (error->hint == NULL && error->message != NULL && strstr(error->message, "bigint") != NULL)
		errhint("For Integers past 64 bits, start the Ruby with the line \"# integers: big\".");
}

/* Whether a statement that CREATE resolved has failed as it would after a migration. */
static bool
may_be_outdated(PLpgSQL_stmt *statement, ErrorData *error)
{
	if (statement->cmd_type == PLPGSQL_STMT_RAISE || statement->cmd_type == PLPGSQL_STMT_DYNEXECUTE ||
		statement->cmd_type == PLPGSQL_STMT_DYNFORS || error->message == NULL)
		return false;
	if (error->context != NULL && strstr(error->context, "PL/pgSQL function ") != NULL)
		return false;
	switch (error->sqlerrcode)
	{
		case ERRCODE_UNDEFINED_COLUMN:
		case ERRCODE_AMBIGUOUS_COLUMN:
		case ERRCODE_UNDEFINED_FUNCTION:
		case ERRCODE_AMBIGUOUS_FUNCTION:
		case ERRCODE_DATATYPE_MISMATCH:
		case ERRCODE_CANNOT_COERCE:
			return true;
		default:
			return false;
	}
}

/* sql/helpers/01_columns.sql has the helpers that stop resolving when a column's type changes. */
static void
hint_at_recompiling(PLpgSQL_execstate *state)
{
	static const char *const readers[] = {"int8", "numeric", "text", "bool", "jsonb", "typed"};
	ErrorData  *error = CopyErrorData();
	const char *hint = error->hint;

	if (!OidIsValid(state->func->fn_oid) || !may_be_outdated(state->err_stmt, error))
		return;
	for (size_t i = 0; i < lengthof(readers); i++)
		if (strstr(error->message, psprintf("plruby.%s(", readers[i])) != NULL)
		{
			errmsg("the type of a column has changed since this function was compiled");
			hint = NULL;
		}
	errhint("%s%sIf a table or a type has changed, run SELECT plruby.recompile(%s).",
			hint ? hint : "", hint ? " " : "", quote_literal_cstr(state->func->fn_signature));
}

static void
describe_error(void *argument)
{
	PLpgSQL_execstate *state = argument;
	PLpgSQL_stmt *statement = state->err_stmt;
	int			own_line = statement ? statement->lineno : 0;
	int			ruby_line = own_line;
	int			code = geterrcode();

	if (statement != NULL && IsTransactionState() && code != ERRCODE_OUT_OF_MEMORY)
	{
		MemoryContext scratch = AllocSetContextCreate(CurTransactionContext, "plruby error",
													  ALLOCSET_SMALL_SIZES);
		MemoryContext outer = MemoryContextSwitchTo(scratch);
		char	   *place = place_above(code_of(state), own_line);
		char	   *rest = place;

		if (place != NULL)
			ruby_line = (int) strtol(place, &rest, 10);
		if (rest != NULL && strncmp(rest, " > ", 3) == 0)
			errcontext("Ruby %s%s", rest[3 + strspn(rest + 3, "0123456789")] == ' ' ? "line " : "",
					   rest + 3);
		if (code == ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE)
			hint_at_big_integers();
		else if (ERRCODE_TO_CATEGORY(code) == ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION)
			hint_at_recompiling(state);
		MemoryContextSwitchTo(outer);
		MemoryContextDelete(scratch);
	}

	if (statement != NULL)
		statement->lineno = ruby_line;
	plugin.error_callback(state);
	if (statement != NULL)
		statement->lineno = own_line;
}

/* plpgsql has just pushed its own callback, and will pop whichever is there. */
static void
start_call(PLpgSQL_execstate *state, PLpgSQL_function *function)
{
	ErrorContextCallback *frame = error_context_stack;

	(void) function;
	if (frame != NULL && frame->arg == state && frame->callback == plugin.error_callback &&
		frame->previous != NULL && frame->previous->callback == our_call)
		frame->callback = describe_error;
}

/* There is room for one plugin, and a debugger's comes first. */
void
plruby_watch_errors(void)
{
	plugin_slot = find_rendezvous_variable("PLpgSQL_plugin");
	plugin.func_beg = start_call;
	if (*plugin_slot == NULL)
		*plugin_slot = &plugin;
}

/* Whether plpgsql has met our plugin, and no debugger's wants to see each statement. */
bool
plruby_is_watching(void)
{
	return *plugin_slot == &plugin && plugin.error_callback != NULL;
}

/* The context of an error in a call that runs directly. */
void
plruby_describe_error(PLpgSQL_execstate *state, bool is_ruby)
{
	if (is_ruby)
		describe_error(state);
	else
		plugin.error_callback(state);
}

/* Run one of plpgsql's handlers.  "code" is that of a DO block, or NULL. */
Datum
plruby_run(PGFunction handler, FunctionCallInfo fcinfo, char *code)
{
	ErrorContextCallback mark = {.previous = error_context_stack,.callback = our_call,.arg = code};
	Datum		result;

	error_context_stack = &mark;
	result = handler(fcinfo);
	error_context_stack = mark.previous;
	return result;
}
