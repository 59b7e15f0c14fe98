/*
 * helpers.c
 *	  Tell whether a stored form's code can run with this database's helpers.
 *
 * Like stored.c, this spares a restore Python, and leaves the message to the
 * core: see plx_py/emit/helpers.py.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/catcache.h"
#include "utils/syscache.h"

#include "plruby.h"

#define PREFIX			"plruby."
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static bool
has_function(const char *name, Oid schema)
{
	CatCList   *overloads = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	bool		found = false;

	for (int i = 0; i < overloads->n_members; i++)
		found |= DatumGetObjectId(overloads->members[i]->keys[2]) == schema;
	ReleaseSysCacheList(overloads);
	return found;
}

/* "at" is at the prefix, in "plruby.name(" or "::plruby.name" or something else. */
static bool
names_missing_helper(const char *at, Oid schema)
{
	const char *start = at + strlen(PREFIX);
	char	   *name = pnstrdup(start, strspn(start, NAME_CHARACTERS));

	if (start[strlen(name)] == '(')
		return !has_function(name, schema);
	return at[-1] == ':' &&
		!SearchSysCacheExists2(TYPENAMENSP, CStringGetDatum(name), ObjectIdGetDatum(schema));
}

/* Generated code doubles each quote in a string, and its only comments are of the "--" kind. */
bool
plruby_has_helpers(const char *stored)
{
	Oid			schema = get_namespace_oid("plruby", false);
	char		quote = '\0';

	for (const char *at = stored + 1; *at != '\0'; at++)
	{
		if (quote != '\0')
			quote = *at == quote ? '\0' : quote;
		else if (*at == '\'' || *at == '"')
			quote = *at;
		else if (strncmp(at, "--", 2) == 0)
			at += strcspn(at, "\n") - 1;
		else if (strncmp(at, PREFIX, strlen(PREFIX)) == 0 && !IS_HIGHBIT_SET(at[-1]) &&
				 strchr(NAME_CHARACTERS, at[-1]) == NULL && names_missing_helper(at, schema))
			return false;
	}
	return true;
}
