/*
 * plruby.c
 *	  The entry points: the validator, DO blocks, and the functions of schema
 *	  plruby that inspect or renew a definition.
 *
 * The validator replaces a function's Ruby by plpgsql, and a call that cannot
 * run directly goes on to plpgsql's own handler.
 */
#include "postgres.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/proclang.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "native/native.h"
#include "plruby.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(plruby_call_handler);
PG_FUNCTION_INFO_V1(plruby_validator);
PG_FUNCTION_INFO_V1(plruby_inline_handler);
PG_FUNCTION_INFO_V1(plruby_source);
PG_FUNCTION_INFO_V1(plruby_explain);
PG_FUNCTION_INFO_V1(plruby_is_current);
PG_FUNCTION_INFO_V1(plruby_recompile);

extern PGDLLEXPORT void _PG_init(void);

/* What we need of a function's row in pg_proc. */
typedef struct Definition
{
	Oid			oid;
	Oid			owner;
	Oid			language;
	char	   *body;
	ArrayType  *settings;		/* or NULL */
	HeapTuple	tuple;
} Definition;

#define LONG_BODY 20000

bool		plruby_optimize = true;

void
_PG_init(void)
{
	DefineCustomBoolVariable("plruby.optimize",
							 "Optimizes the plpgsql that plruby generates.",
							 NULL, &plruby_optimize, true, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("plruby.direct",
							 "Evaluates a call's expressions without plpgsql's interpreter, where it can.",
							 NULL, &plruby_direct, true, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("plruby.inline",
							 "Plans a query as if the plruby functions that it calls were written in it.",
							 NULL, &plruby_inline, false, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable("plruby.native_helpers",
							 "Runs the C bodies of plruby's helpers, in place of their SQL.",
							 NULL, &plruby_native_helpers, true, PGC_USERSET, 0, NULL, NULL, NULL);
#if PG_VERSION_NUM >= 150000
	MarkGUCPrefixReserved("plruby");
#else
	EmitWarningsOnPlaceholders("plruby");
#endif
	plruby_watch_errors();
	plruby_watch_planner();
}

static PGFunction
plpgsql_function(const char *name)
{
	return (PGFunction) load_external_function("$libdir/plpgsql", name, true, NULL);
}

static bool
may_use_language(Oid language)
{
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(LanguageRelationId, language, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
#else
	return pg_language_aclcheck(language, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
#endif
}

static Definition
read_definition(Oid oid)
{
	Definition	definition = {.oid = oid};
	Form_pg_proc proc;
	Datum		value;
	bool		isnull;

	definition.tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(oid));
	if (!HeapTupleIsValid(definition.tuple))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_FUNCTION),
				 errmsg("function with OID %u does not exist", oid)));
	proc = (Form_pg_proc) GETSTRUCT(definition.tuple);
	definition.owner = proc->proowner;
	definition.language = proc->prolang;

	value = SysCacheGetAttr(PROCOID, definition.tuple, Anum_pg_proc_prosrc, &isnull);
	definition.body = TextDatumGetCString(value);
	value = SysCacheGetAttr(PROCOID, definition.tuple, Anum_pg_proc_proconfig, &isnull);
	definition.settings = isnull ? NULL : DatumGetArrayTypeP(value);
	return definition;
}

static Definition
read_ruby_definition(Oid oid)
{
	Definition	definition = read_definition(oid);

	if (definition.language != get_language_oid("plruby", true))
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("function %s is not written in plruby", format_procedure(oid))));
	return definition;
}

/* The compiler is for those who may use the language, even if they only look. */
static Definition
read_compilable_definition(Oid oid)
{
	Definition	definition = read_ruby_definition(oid);

	if (!may_use_language(definition.language))
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_LANGUAGE, "plruby");
	return definition;
}

static bool
is_owner(const Definition *definition)
{
	return has_privs_of_role(GetUserId(), definition->owner);
}

/* Compiling takes time, and must not undo what another session has committed meanwhile. */
static void
check_unchanged(const Definition *definition)
{
	HeapTuple	current = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(definition->oid));

	if (!HeapTupleIsValid(current) ||
		!ItemPointerEquals(&current->t_self, &definition->tuple->t_self))
		ereport(ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg("function %s was changed while it was being compiled",
						format_procedure(definition->oid)),
				 errhint("Try again.")));
}

static void
write_body(const Definition *definition, const char *body)
{
	Datum		values[Natts_pg_proc] = {0};
	bool		nulls[Natts_pg_proc] = {0};
	bool		replaces[Natts_pg_proc] = {0};
	Relation	relation;
	HeapTuple	tuple;

	if (strcmp(body, definition->body) == 0)
		return;

	values[Anum_pg_proc_prosrc - 1] = CStringGetTextDatum(body);
	replaces[Anum_pg_proc_prosrc - 1] = true;
	relation = table_open(ProcedureRelationId, RowExclusiveLock);
	check_unchanged(definition);
	tuple = heap_modify_tuple(definition->tuple, RelationGetDescr(relation),
							  values, nulls, replaces);
	CatalogTupleUpdate(relation, &tuple->t_self, tuple);
	table_close(relation, RowExclusiveLock);
	CommandCounterIncrement();
}

/*
 * Compile under the function's SET clauses, as a call would run.
 *
 * Analysing SQL can run the author's code, in a domain's checks, so whoever
 * has more than the owner's privileges gives them up meanwhile.  An error
 * restores the user and the settings with its transaction.
 */
static char *
compile_definition(PlrubyTask task, const Definition *definition)
{
	GucContext	context = superuser() ? PGC_SUSET : PGC_USERSET;
	Oid			user;
	int			security;
	int			level = NewGUCNestLevel();
	char	   *result;

	GetUserIdAndSecContext(&user, &security);
	if (definition->settings != NULL)
		ProcessGUCArray(definition->settings, context, PGC_S_SESSION, GUC_ACTION_SAVE);
	if (user != definition->owner && has_privs_of_role(user, definition->owner))
		SetUserIdAndSecContext(definition->owner, security | SECURITY_RESTRICTED_OPERATION);

	result = plruby_compile(task, definition->body, definition->oid);

	SetUserIdAndSecContext(user, security);
	AtEOXact_GUC(true, level);
	return result;
}

/*
 * Whether to take a stored form's code on trust, as a restore must.  Nothing
 * proves that we wrote it, so that is only for those who may write plpgsql.
 * Code that needs a missing helper is compiled again, to other code or an error.
 */
static bool
may_keep_code(const Definition *definition)
{
	bool		intact;

	if (check_function_bodies)
		return false;
	plruby_stored_source(definition->body, &intact);
	return intact && may_use_language(get_language_oid("plpgsql", false)) &&
		plruby_has_helpers(definition->body);
}

/* If this is a library, have plruby.relink() recompile the functions that require it. */
static void
relink_users(const Definition *definition)
{
	Oid			library = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("library"),
										  ObjectIdGetDatum(get_namespace_oid("plruby", false)));
	Oid			type = REGPROCEDUREOID;
	Datum		function = ObjectIdGetDatum(definition->oid);

	if (((Form_pg_proc) GETSTRUCT(definition->tuple))->prorettype != library)
		return;
	SPI_connect();
	if (SPI_execute_with_args("SELECT plruby.relink($1)", 1, &type, &function, NULL, false, 0) < 0)
		elog(ERROR, "could not recompile the users of library %u", definition->oid);
	SPI_finish();
}

/* One statement often renews many functions. */
static void
name_function(void *signature)
{
	errcontext("recompilation of plruby function %s", (const char *) signature);
}

/* plpgsql's advice on style is not for generated code, which shadows parameters on purpose. */
static Datum
validate_plpgsql(FunctionCallInfo fcinfo)
{
	static const char *const checks[] = {"plpgsql.extra_errors", "plpgsql.extra_warnings"};
	PGFunction	validator = plpgsql_function("plpgsql_validator");
	int			level = NewGUCNestLevel();
	Datum		result;

	for (size_t i = 0; i < lengthof(checks); i++)
		set_config_option(checks[i], "none", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	result = validator(fcinfo);
	AtEOXact_GUC(true, level);
	return result;
}

/* Run the validator as CREATE does, with check_function_bodies on. */
static void
validate_again(Oid oid)
{
	Definition	definition = read_ruby_definition(oid);
	HeapTuple	language = SearchSysCacheCopy1(LANGOID, ObjectIdGetDatum(definition.language));
	int			level = NewGUCNestLevel();
	ErrorContextCallback callback = {.previous = error_context_stack,.callback = name_function};

	if (!HeapTupleIsValid(language))
		elog(ERROR, "cache lookup failed for language %u", definition.language);

	set_config_option("check_function_bodies", "on", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	callback.arg = format_procedure(oid);
	error_context_stack = &callback;
	OidFunctionCall1(((Form_pg_language) GETSTRUCT(language))->lanvalidator, ObjectIdGetDatum(oid));
	error_context_stack = callback.previous;
	AtEOXact_GUC(true, level);
}

/*
 * Anyone can call a validator by hand, so it writes only for the owner, in a
 * writable transaction, and then in sight of event triggers.  plpgsql's
 * validator checks that it was called as the validator of the function's
 * language, hence our own fcinfo.
 */
Datum
plruby_validator(PG_FUNCTION_ARGS)
{
	Definition	definition;

	if (!CheckFunctionValidatorAccess(fcinfo->flinfo->fn_oid, PG_GETARG_OID(0)))
		PG_RETURN_VOID();

	definition = read_definition(PG_GETARG_OID(0));
	if (is_owner(&definition) && !XactReadOnly && !may_keep_code(&definition))
	{
		/* Only a call from a query has an expression. */
		if (fcinfo->flinfo->fn_expr != NULL)
			plruby_replace_as_ddl(definition.oid, validate_again);
		else
		{
			write_body(&definition, compile_definition(PLRUBY_STORE, &definition));
			relink_users(&definition);
		}
	}
	validate_plpgsql(fcinfo);
#ifdef __GLIBC__
	if (strlen(definition.body) > LONG_BODY)
		malloc_trim(0);			/* The backend would keep what the two compilers have freed. */
#endif
	PG_RETURN_VOID();
}

PGFunction
plruby_plpgsql_handler(void)
{
	static PGFunction handler = NULL;

	if (handler == NULL)
		handler = plpgsql_function("plpgsql_call_handler");
	return handler;
}

Datum
plruby_call_handler(PG_FUNCTION_ARGS)
{
	Datum		result;

	return plruby_call_directly(fcinfo, true, &result) ? result : plruby_run(plruby_plpgsql_handler(), fcinfo, NULL);
}

Datum
plruby_inline_handler(PG_FUNCTION_ARGS)
{
	InlineCodeBlock block = *castNode(InlineCodeBlock, PG_GETARG_POINTER(0));

	block.source_text = plruby_compile(PLRUBY_STORE, block.source_text, InvalidOid);
	fcinfo->args[0].value = PointerGetDatum(&block);
	return plruby_run(plpgsql_function("plpgsql_inline_handler"), fcinfo, block.source_text);
}

Datum
plruby_source(PG_FUNCTION_ARGS)
{
	Definition	definition = read_ruby_definition(PG_GETARG_OID(0));
	bool		intact;
	char	   *ruby = plruby_stored_source(definition.body, &intact);

	if (ruby == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_FUNCTION_DEFINITION),
				 errmsg("the stored form of function %s is damaged",
						format_procedure(definition.oid))));
	PG_RETURN_TEXT_P(cstring_to_text(ruby));
}

Datum
plruby_explain(PG_FUNCTION_ARGS)
{
	Definition	definition = read_compilable_definition(PG_GETARG_OID(0));
	char	   *listing = compile_definition(PLRUBY_EXPLAIN, &definition);

	PG_RETURN_TEXT_P(cstring_to_text(plruby_with_inlining_verdict(listing, definition.oid, definition.tuple)));
}

Datum
plruby_is_current(PG_FUNCTION_ARGS)
{
	Definition	definition = read_compilable_definition(PG_GETARG_OID(0));

	PG_RETURN_BOOL(compile_definition(PLRUBY_COMPARE, &definition) == NULL);
}

Datum
plruby_recompile(PG_FUNCTION_ARGS)
{
	Definition	definition = read_compilable_definition(PG_GETARG_OID(0));

	PreventCommandIfReadOnly("plruby.recompile()");
	if (!is_owner(&definition))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_FUNCTION, get_func_name(definition.oid));

	plruby_replace_as_ddl(definition.oid, validate_again);
	PG_RETURN_VOID();
}
