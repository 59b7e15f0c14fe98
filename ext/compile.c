/*
 * compile.c
 *	  Pass a body to the core, and report what it says.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "mb/pg_wchar.h"
#include "utils/guc.h"

#include "plruby.h"

/* Move the caret from the body into the user's statement, where it can be found. */
static void
transpose_position(void *body)
{
	function_parse_error_transpose((const char *) body);
}

static void
report(const PlrubyMessage *said, const char *body)
{
	const char *state = said->sqlstate;
	char	   *message = plruby_from_utf8(said->message);
	char	   *detail = plruby_from_utf8(said->detail);
	char	   *hint = plruby_from_utf8(said->hint);
	ErrorContextCallback callback;

	callback.callback = transpose_position;
	callback.arg = unconstify(char *, body);
	callback.previous = error_context_stack;
	error_context_stack = &callback;

	ereport(said->is_error ? ERROR : WARNING,
			(errcode(MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4])),
			 errmsg_internal("%s", message),
			 detail ? errdetail_internal("%s", detail) : 0,
			 hint ? errhint("%s", hint) : 0,
			 errposition(plruby_position_from_core(body, said->position))));

	error_context_stack = callback.previous;
}

/* Give the task's text, or raise the refusal.  "function" is InvalidOid for a DO block. */
char *
plruby_compile(PlrubyTask task, const char *body, Oid function)
{
	PlrubyRequest request = {0};
	const PlrubyReply *reply;

	request.task = task;
	request.body = plruby_to_utf8(body);
	request.function = function;
	request.optimize = plruby_optimize;
	request.defer_calls = task == PLRUBY_STORE && !check_function_bodies;
	request.native = GetDatabaseEncoding() == PG_UTF8;

	reply = plruby_converse(plruby_load_core(), &request);
	if (reply == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_OUT_OF_MEMORY),
				 errmsg("out of memory"),
				 errdetail("The plruby compiler could not report its result.")));

	for (int i = 0; i < reply->nmessages; i++)
		report(&reply->messages[i], body);
	return plruby_from_utf8(reply->text);
}
