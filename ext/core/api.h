/*
 * The contract between the handler and the compiler core.
 *
 * CFFI reads this file too, so it holds no preprocessor directive.  All text
 * is UTF-8, and positions count characters from 0.
 */

typedef enum PlrubyTask
{
	PLRUBY_STORE,				/* give the stored form */
	PLRUBY_EXPLAIN,				/* give an indented listing */
	PLRUBY_COMPARE				/* give the code only if it is not the stored one */
} PlrubyTask;

/*
 * The callbacks never throw.  An answer is JSON, valid until the next
 * question; NULL, like a nonzero "interrupted", means "give up now".
 */
typedef struct PlrubyRequest
{
	PlrubyTask	task;
	const char *body;			/* Ruby, or a stored form */
	unsigned int function;		/* its OID, or 0 for a DO block */
	int			optimize;
	int			defer_calls;	/* of functions that do not exist yet */
	int			native;			/* the helpers have their C bodies */
	const char *(*select) (const char *sql, int nargs, char **args);
	const char *(*describe) (const char *sql, int ntypes, unsigned int *types, int with_tree);
	int			(*interrupted) (void);
} PlrubyRequest;

typedef struct PlrubyMessage
{
	int			is_error;
	const char *sqlstate;
	const char *message;
	const char *detail;			/* or NULL */
	const char *hint;			/* or NULL */
	int			position;		/* in the body, or -1 */
} PlrubyMessage;

/* The core owns a reply, which is valid until the next request. */
typedef struct PlrubyReply
{
	const char *text;			/* or NULL */
	int			nmessages;
	PlrubyMessage *messages;
} PlrubyReply;
