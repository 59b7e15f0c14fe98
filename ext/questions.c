/*
 * questions.c
 *	  Answer the compiler's questions about types.
 *
 * Python frames lie between plruby_converse and the callbacks, and no error
 * may jump over them.  Each question therefore runs in a subtransaction that
 * is always rolled back.  An error about the question becomes the answer.
 * Any other, such as a cancel, is kept, and thrown once Python has returned.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "plruby.h"

#define MAX_SELECT_ARGS 2

typedef struct Conversation
{
	MemoryContext context;		/* holds the latest answer */
	ErrorData  *interruption;
} Conversation;

typedef struct Question
{
	const char *sql;
	int			count;
	char	  **args;			/* of a select */
	Oid		   *types;			/* of a describe */
	bool		with_tree;
} Question;

typedef char *(*Answerer) (const Question *question);

/* One of the compiler's own few catalog queries. */
typedef struct SavedPlan
{
	struct SavedPlan *next;
	SPIPlanPtr	plan;
	char		sql[FLEXIBLE_ARRAY_MEMBER];
} SavedPlan;

static Conversation *conversation = NULL;
static SavedPlan *saved_plans = NULL;

static SPIPlanPtr
saved_plan(const char *sql, int nargs)
{
	Oid			types[MAX_SELECT_ARGS] = {TEXTOID, TEXTOID};
	SPIPlanPtr	plan;
	SavedPlan  *saved;

	for (saved = saved_plans; saved != NULL; saved = saved->next)
		if (strcmp(saved->sql, sql) == 0)
			return saved->plan;

	plan = SPI_prepare_cursor(sql, nargs, types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare a catalog query");
	saved = MemoryContextAlloc(TopMemoryContext, offsetof(SavedPlan, sql) + strlen(sql) + 1);
	strcpy(saved->sql, sql);
	saved->plan = plan;
	saved->next = saved_plans;
	saved_plans = saved;
	return plan;
}

/*
 * Run a catalog query that gives one JSON value or none.  It takes the latest
 * snapshot, to see what parse analysis sees under any isolation level.
 */
static char *
answer_select(const Question *question)
{
	Datum		values[MAX_SELECT_ARGS];
	char	   *value = NULL;
	StringInfoData answer;

	if (question->count > MAX_SELECT_ARGS)
		elog(ERROR, "too many arguments for a catalog query");
	for (int i = 0; i < question->count; i++)
		values[i] = CStringGetTextDatum(plruby_from_utf8(question->args[i]));

	initStringInfo(&answer);
	SPI_connect();
	if (SPI_execute_snapshot(saved_plan(question->sql, question->count), values, NULL,
							 GetLatestSnapshot(), InvalidSnapshot,
							 true, false, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not run a catalog query");
	if (SPI_processed > 0)
		value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	appendStringInfo(&answer, "{\"value\":%s}", value ? value : "null");
	SPI_finish();
	return answer.data;
}

static TupleDesc
result_columns(Query *query)
{
	if (query->commandType == CMD_UTILITY)
		return UtilityTupleDescriptor(query->utilityStmt);
	if (query->commandType == CMD_SELECT)
		return ExecCleanTypeFromTL(query->targetList);
	return query->returningList ? ExecCleanTypeFromTL(query->returningList) : NULL;
}

static void
append_columns(StringInfo answer, TupleDesc columns)
{
	if (columns == NULL)
	{
		appendStringInfoString(answer, "null");
		return;
	}
	appendStringInfoChar(answer, '[');
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		appendStringInfoString(answer, i > 0 ? ",[" : "[");
		escape_json(answer, NameStr(column->attname));
		appendStringInfo(answer, ",%u,%d]", column->atttypid, column->atttypmod);
	}
	appendStringInfoChar(answer, ']');
}

/* Give a statement's columns, parameter types and tree, by parse analysis alone. */
static char *
answer_describe(const Question *question)
{
	char	   *sql = plruby_from_utf8(question->sql);
	List	   *statements = raw_parser(sql, RAW_PARSE_DEFAULT);
	int			ntypes = question->count;
	Oid		   *types = palloc0(sizeof(Oid) * (ntypes + 1));
	Query	   *query = NULL;
	StringInfoData answer;

	if (list_length(statements) > 1)
		ereport(ERROR,
				(errcode(ERRCODE_SYNTAX_ERROR),
				 errmsg("cannot insert multiple commands into a prepared statement")));

	memcpy(types, question->types, sizeof(Oid) * ntypes);
	if (statements != NIL)
	{
		RawStmt    *statement = linitial_node(RawStmt, statements);

#if PG_VERSION_NUM >= 150000
		query = parse_analyze_varparams(statement, sql, &types, &ntypes, NULL);
#else
		query = parse_analyze_varparams(statement, sql, &types, &ntypes);
#endif
	}

	initStringInfo(&answer);
	appendStringInfoString(&answer, "{\"value\":[");
	append_columns(&answer, query ? result_columns(query) : NULL);
	appendStringInfoString(&answer, ",[");
	for (int i = 0; i < ntypes; i++)
	{
		if (types[i] == InvalidOid || types[i] == UNKNOWNOID)
			ereport(ERROR,
					(errcode(ERRCODE_INDETERMINATE_DATATYPE),
					 errmsg("could not determine data type of parameter $%d", i + 1)));
		appendStringInfo(&answer, "%s%u", i > 0 ? "," : "", types[i]);
	}
	appendStringInfoString(&answer, "],");
	escape_json(&answer, question->with_tree ? nodeToString(query) : "");
	appendStringInfoString(&answer, "]}");
	return answer.data;
}

/* Whether an error tells of the server's state, and not of the question. */
static bool
is_interruption(const ErrorData *error)
{
	switch (ERRCODE_TO_CATEGORY(error->sqlerrcode))
	{
		case ERRCODE_TRANSACTION_ROLLBACK:
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_OPERATOR_INTERVENTION:
		case ERRCODE_SYSTEM_ERROR:
		case ERRCODE_INTERNAL_ERROR:
			return true;
		default:
			return error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE;
	}
}

static char *
error_answer(const Question *question, const ErrorData *error)
{
	StringInfoData answer;

	initStringInfo(&answer);
	appendStringInfo(&answer, "{\"error\":[\"%s\",", unpack_sql_state(error->sqlerrcode));
	escape_json(&answer, error->message ? error->message : "");
	appendStringInfoChar(&answer, ',');
	escape_json(&answer, error->hint ? error->hint : "");
	appendStringInfo(&answer, ",%d]}", plruby_position_to_core(question->sql, error->cursorpos));
	return answer.data;
}

static ErrorData *
take_error(void)
{
	ErrorData  *error;

	MemoryContextSwitchTo(conversation->context);
	error = CopyErrorData();
	FlushErrorState();
	return error;
}

static char *
answer_in_subtransaction(Answerer answerer, const Question *question)
{
	ResourceOwner owner = CurrentResourceOwner;
	char	   *volatile answer = NULL;
	ErrorData  *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(conversation->context);
	PG_TRY();
	{
		/* The caller's context callbacks would move an error's position. */
		error_context_stack = NULL;
		/* Analysing a literal can run a domain's checks. */
		XactReadOnly = true;
		PushActiveSnapshot(GetTransactionSnapshot());
		answer = answerer(question);
		PopActiveSnapshot();
	}
	PG_CATCH();
	{
		error = take_error();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(conversation->context);
	CurrentResourceOwner = owner;

	if (error != NULL && is_interruption(error))
		ReThrowError(error);
	return plruby_to_utf8(error != NULL ? error_answer(question, error) : answer);
}

static const char *
ask(Answerer answerer, const Question *question)
{
	MemoryContext caller = CurrentMemoryContext;
	const char *volatile answer = NULL;

	if (conversation->interruption != NULL)
		return NULL;

	MemoryContextReset(conversation->context);
	PG_TRY();
	{
		answer = answer_in_subtransaction(answerer, question);
	}
	PG_CATCH();
	{
		conversation->interruption = take_error();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	return answer;
}

static const char *
select_callback(const char *sql, int nargs, char **args)
{
	Question	question = {.sql = sql,.count = nargs,.args = args};

	return ask(answer_select, &question);
}

static const char *
describe_callback(const char *sql, int ntypes, Oid *types, int with_tree)
{
	Question	question = {.sql = sql,.count = ntypes,.types = types,.with_tree = with_tree};

	return ask(answer_describe, &question);
}

static int
interrupted_callback(void)
{
	if (conversation->interruption == NULL && INTERRUPTS_PENDING_CONDITION())
	{
		MemoryContext caller = CurrentMemoryContext;

		PG_TRY();
		{
			CHECK_FOR_INTERRUPTS();
		}
		PG_CATCH();
		{
			conversation->interruption = take_error();
		}
		PG_END_TRY();
		MemoryContextSwitchTo(caller);
	}
	return conversation->interruption != NULL;
}

/*
 * Have the core serve a request, and answer its questions meanwhile.  A
 * question can run a user's function, which may compile in its turn.
 */
const PlrubyReply *
plruby_converse(PlrubyServe serve, PlrubyRequest *request)
{
	Conversation *outer = conversation;
	Conversation inner = {0};
	const PlrubyReply *reply;

	inner.context = AllocSetContextCreate(CurrentMemoryContext, "plruby questions",
										  ALLOCSET_DEFAULT_SIZES);
	request->select = select_callback;
	request->describe = describe_callback;
	request->interrupted = interrupted_callback;

	conversation = &inner;
	reply = serve(request);
	conversation = outer;

	if (inner.interruption != NULL)
		ReThrowError(inner.interruption);
	MemoryContextDelete(inner.context);
	return reply;
}
