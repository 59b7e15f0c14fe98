/*
 * twins.c
 *	  Pass a call of a helper on to its SQL twin.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "../plruby.h"
#include "native.h"

bool		plruby_native_helpers = true;

/* What is kept for each place that calls a helper. */
typedef struct CallSite
{
	FmgrInfo	twin;
	void	   *cache;
} CallSite;

static CallSite *
call_site(FunctionCallInfo fcinfo)
{
	FmgrInfo   *own = fcinfo->flinfo;

	if (own->fn_extra == NULL)
		own->fn_extra = MemoryContextAllocZero(own->fn_mcxt, sizeof(CallSite));
	return own->fn_extra;
}

/* A pointer for the body's own use, to something in fn_mcxt.  It starts as NULL. */
void	  **
plruby_call_cache(FunctionCallInfo fcinfo)
{
	return &call_site(fcinfo)->cache;
}

static Oid
helper_named(const char *name, const oidvector *types, Oid schema)
{
	Oid			helper = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
										 PointerGetDatum(types), ObjectIdGetDatum(schema));

	if (!OidIsValid(helper))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_FUNCTION),
				 errmsg("the helper plruby.%s is missing", name),
				 errhint("Run ALTER EXTENSION plruby UPDATE in this database.")));
	return helper;
}

/* A helper without parameters. */
Oid
plruby_helper_beside(FunctionCallInfo fcinfo, const char *name)
{
	return helper_named(name, buildoidvector(NULL, 0), get_func_namespace(fcinfo->flinfo->fn_oid));
}

static Oid
twin_of(Oid helper)
{
	HeapTuple	tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(helper));
	Form_pg_proc proc;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", helper);
	proc = (Form_pg_proc) GETSTRUCT(tuple);
	return helper_named(psprintf("sql_%s", NameStr(proc->proname)), &proc->proargtypes,
						proc->pronamespace);
}

Datum
plruby_call_twin(FunctionCallInfo fcinfo)
{
	LOCAL_FCINFO(call, FUNC_MAX_ARGS);
	FmgrInfo   *own = fcinfo->flinfo;
	FmgrInfo   *twin = &call_site(fcinfo)->twin;
	Datum		result;

	check_stack_depth();
	if (!OidIsValid(twin->fn_oid))
	{
		fmgr_info_cxt(twin_of(own->fn_oid), twin, own->fn_mcxt);
		fmgr_info_set_expr(own->fn_expr, twin);
		twin->fn_addr = plruby_helper_address(twin->fn_addr);
	}
	InitFunctionCallInfoData(*call, twin, fcinfo->nargs, fcinfo->fncollation, NULL, NULL);
	memcpy(call->args, fcinfo->args, fcinfo->nargs * sizeof(NullableDatum));
	result = FunctionCallInvoke(call);
	fcinfo->isnull = call->isnull;
	return result;
}
