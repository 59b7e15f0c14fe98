/*
 * plruby.h
 *	  Declarations shared by the files of the handler.
 */
#ifndef PLRUBY_H
#define PLRUBY_H

#include "access/htup.h"
#include "fmgr.h"

#include "core/api.h"

typedef const PlrubyReply *(*PlrubyServe) (const PlrubyRequest *request);

/* plruby.c */
extern bool plruby_optimize;
extern PGFunction plruby_plpgsql_handler(void);

/* compile.c */
extern char *plruby_compile(PlrubyTask task, const char *body, Oid function);

/* direct/calls.c */
extern bool plruby_direct;
extern bool plruby_call_directly(FunctionCallInfo fcinfo, bool is_ruby, Datum *result);
extern PGFunction plruby_helper_address(PGFunction address);

/* errors.c */
struct PLpgSQL_execstate;
extern bool plruby_is_watching(void);
extern void plruby_describe_error(struct PLpgSQL_execstate *state, bool is_ruby);
extern void plruby_watch_errors(void);
extern Datum plruby_run(PGFunction handler, FunctionCallInfo fcinfo, char *code);

/* events.c */
extern void plruby_replace_as_ddl(Oid function, void (*replace) (Oid function));

/* helpers.c */
extern bool plruby_has_helpers(const char *stored);

/* inline.c */
extern bool plruby_inline;
extern void plruby_watch_planner(void);
extern char *plruby_with_inlining_verdict(char *listing, Oid function, HeapTuple tuple);

/* loader.c */
extern PlrubyServe plruby_load_core(void);

/* plpython.c */
extern void plruby_let_plpython_start(void);

/* questions.c */
extern const PlrubyReply *plruby_converse(PlrubyServe serve, PlrubyRequest *request);

/* stored.c */
extern char *plruby_stored_source(const char *stored, bool *intact);

/* encoding.c */
extern char *plruby_to_utf8(const char *text);
extern char *plruby_from_utf8(const char *text);
extern int	plruby_position_to_core(const char *text, int position);
extern int	plruby_position_from_core(const char *text, int position);

#endif							/* PLRUBY_H */
