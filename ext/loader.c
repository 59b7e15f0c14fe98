/*
 * loader.c
 *	  Load Python and the compiler core, on a connection's first compilation.
 *
 * "plruby install" fills $libdir/plruby.d: core.so, the Python packages, and
 * links to the libpython and the Python home that it checked.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "miscadmin.h"

#include "plruby.h"

/* More address space than loading and starting everything takes. */
#define START_BYTES (64 * 1024 * 1024)

typedef const char *(*PlrubyStart) (const char *home, const char *packages);

static char *
core_path(const char *name)
{
	return psprintf("%s/plruby.d/%s", pkglib_path, name);
}

static void
report_failure(const char *reason)
{
	ereport(ERROR,
			(errcode(ERRCODE_SYSTEM_ERROR),
			 errmsg("could not load the plruby compiler"),
			 errdetail_internal("%s", reason),
			 errhint("Run \"plruby install\" for this server again.")));
}

static void *
open_library(const char *name, int scope)
{
	void	   *library = dlopen(core_path(name), RTLD_NOW | scope);

	if (library == NULL)
		report_failure(pstrdup(dlerror()));
	return library;
}

static void *
find_symbol(void *library, const char *name)
{
	void	   *symbol = dlsym(library, name);

	if (symbol == NULL)
		report_failure(pstrdup(dlerror()));
	return symbol;
}

/* Python ends the process if it runs out of memory while it starts. */
static void
check_room(void)
{
	void	   *room = mmap(NULL, START_BYTES, PROT_READ | PROT_WRITE,
							MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room == MAP_FAILED)
		ereport(ERROR,
				(errcode(ERRCODE_OUT_OF_MEMORY),
				 errmsg("out of memory"),
				 errdetail("There is no room to start the plruby compiler.")));
	munmap(room, START_BYTES);
}

PlrubyServe
plruby_load_core(void)
{
	static PlrubyServe serve = NULL;
	void	   *core;
	PlrubyStart start;
	const char *failure;

	if (serve != NULL)
		return serve;

	check_room();
	plruby_let_plpython_start();
	if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == NULL)
		open_library("libpython.so", RTLD_GLOBAL);

	core = open_library("core.so", RTLD_LOCAL);
	start = (PlrubyStart) find_symbol(core, "plruby_core_start");
	failure = start(core_path("home"), core_path("packages"));
	if (failure != NULL)
		report_failure(failure);

	serve = (PlrubyServe) find_symbol(core, "plruby_core_serve");
	return serve;
}
