/*
 * calls.c
 *	  Decide whether a call runs directly, and keep each function's program.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "../plruby.h"
#include "direct.h"

#define LONGEST_PAUSE 1023

#if PG_VERSION_NUM >= 180000
#define USE_COUNT(function) ((function)->cfunc.use_count)
#else
#define USE_COUNT(function) ((function)->use_count)
#endif

typedef struct Entry
{
	PLpgSQL_function *function;
	Program    *program;
} Entry;

bool		plruby_direct = true;

static HTAB *programs;
static Program *latest;
static PLpgSQL_function *(*compile) (FunctionCallInfo fcinfo, bool for_validator);

/* Each count outdates every frame as it grows. */
static uint64 transactions = 1;
uint64		direct_changes = 1;

static void
count_transaction(XactEvent event, void *unused)
{
	transactions++;
}

static void
count_catalog_change(Datum unused, int cache, uint32 hash)
{
	direct_changes++;
}

static void
count_table_change(Datum unused, Oid table)
{
	direct_changes++;
}

static void
start_up(void)
{
	static const int caches[] = {PROCOID, TYPEOID, NAMESPACEOID, OPEROID, AMOPOPID, CASTSOURCETARGET};
	HASHCTL		control = {.keysize = sizeof(PLpgSQL_function *),.entrysize = sizeof(Entry)};

	compile = load_external_function("$libdir/plpgsql", "plpgsql_compile", true, NULL);
	programs = hash_create("plruby programs", 64, &control, HASH_ELEM | HASH_BLOBS);
	RegisterXactCallback(count_transaction, NULL);
	CacheRegisterRelcacheCallback(count_table_change, (Datum) 0);
	for (size_t i = 0; i < lengthof(caches); i++)
		CacheRegisterSyscacheCallback(caches[i], count_catalog_change, (Datum) 0);
}

static void
forget_program(void *function)
{
	hash_search(programs, &function, HASH_REMOVE, NULL);
	latest = NULL;
}

static inline Program *
known_program(void *function)
{
	Entry	   *entry;

	if (latest != NULL && latest->function == function)
		return latest;
	entry = programs != NULL ? hash_search(programs, &function, HASH_FIND, NULL) : NULL;
	return latest = entry != NULL ? entry->program : NULL;
}

static Program *
new_program(PLpgSQL_function *function)
{
	MemoryContext outer = MemoryContextSwitchTo(function->fn_cxt);
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));
	Program    *program = palloc0(sizeof(Program));

	program->function = function;
	direct_list_steps(program);
	MemoryContextSwitchTo(outer);

	callback->func = forget_program;
	callback->arg = function;
	MemoryContextRegisterResetCallback(function->fn_cxt, callback);
	((Entry *) hash_search(programs, &function, HASH_ENTER, NULL))->program = program;
	return program;
}

static inline bool
has_current_frame(const Program *program)
{
	return program->frame_transaction == transactions && program->frame_changes == direct_changes &&
		SearchPathMatchesCurrentEnvironment(program->frame->search_path);
}

static inline bool
is_for_plpgsql(Program *program)
{
	if (program->paused == 0)
		return program->steps[0].kind == STEP_LEAVE || program->current != NULL;
	program->paused--;
	return true;
}

/* The program of the function as it is now defined, with a frame; or NULL. */
static Program *
ready_program(FunctionCallInfo fcinfo)
{
	Program    *program = known_program(fcinfo->flinfo->fn_extra);
	uint64		seen = direct_changes;
	PLpgSQL_function *function;

	if (program != NULL && is_for_plpgsql(program))
		return NULL;
	if (program != NULL && has_current_frame(program))
		return program;

	if (programs == NULL)
		start_up();
	function = compile(fcinfo, false);
	if ((program = known_program(function)) == NULL)
		program = new_program(function);
	if (is_for_plpgsql(program))
		return NULL;
	if (!has_current_frame(program))
	{
		if (program->frame_transaction == transactions)
			MemoryContextDelete(program->frame->memory);
		program->frame_transaction = 0;
		program->frame = direct_new_frame(program, fcinfo);
		program->frame_transaction = transactions;
		program->frame_changes = seen;
	}
	return program;
}

static void
describe(Program *program, bool is_ruby)
{
	PLpgSQL_execstate state = {.func = program->function,.err_stmt = program->current->statement};

	plruby_describe_error(&state, is_ruby);
}

static void
describe_ruby(void *program)
{
	describe(program, true);
}

static void
describe_helper(void *program)
{
	describe(program, false);
}

/* False if the call is plpgsql's to make, from its start. */
bool
plruby_call_directly(FunctionCallInfo fcinfo, bool is_ruby, Datum *result)
{
	Program    *const program = plruby_direct && plruby_is_watching() ? ready_program(fcinfo) : NULL;
	ErrorContextCallback context = {error_context_stack, is_ruby ? describe_ruby : describe_helper, program};
	MemoryContext caller = CurrentMemoryContext;
	Outcome		outcome;
	int			line;

	if (program == NULL)
		return false;
	check_stack_depth();
	program->current = program->steps;
	USE_COUNT(program->function)++;
	PG_TRY();
	{
		error_context_stack = &context;
		outcome = direct_run(program, fcinfo, result);
	}
	PG_CATCH();
	{
		/* An expression that was cut short cannot be evaluated again. */
		program->frame_changes = 0;
		MemoryContextSwitchTo(caller);
		MemoryContextReset(program->frame->call_memory);
		program->current = NULL;
		USE_COUNT(program->function)--;
		PG_RE_THROW();
	}
	PG_END_TRY();
	line = program->current->statement->lineno;
	program->current = NULL;
	USE_COUNT(program->function)--;

	if (outcome == OUTCOME_DONE)
		program->pause = 0;
	else if (outcome == OUTCOME_LEFT)
		program->paused = program->pause = Min(2 * program->pause + 1, LONGEST_PAUSE);
	if (outcome != OUTCOME_DONE)
		elog(DEBUG1, "plruby leaves %s to plpgsql at line %d of its code", program->function->fn_signature, line);
	return outcome == OUTCOME_DONE;
}

static Datum
call_helper(PG_FUNCTION_ARGS)
{
	Datum		result;

	return plruby_call_directly(fcinfo, false, &result) ? result : plruby_plpgsql_handler() (fcinfo);
}

/* What to call for a helper, given the server's address for it. */
PGFunction
plruby_helper_address(PGFunction address)
{
	return address == plruby_plpgsql_handler() ? call_helper : address;
}
