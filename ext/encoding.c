/*
 * encoding.c
 *	  Convert text and positions between the database's encoding and the core's.
 *
 * The text of a SQL_ASCII database is taken for UTF-8, and validated as such.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "plruby.h"

char *
plruby_to_utf8(const char *text)
{
	return pg_server_to_any(text, strlen(text), PG_UTF8);
}

/* Always a copy, since the original belongs to the core.  NULL stays NULL. */
char *
plruby_from_utf8(const char *text)
{
	char	   *converted;

	if (text == NULL)
		return NULL;
	converted = pg_any_to_server(text, strlen(text), PG_UTF8);
	return converted == text ? pstrdup(text) : converted;
}

/* The server counts from 1, with 0 for none, and in bytes under SQL_ASCII. */
int
plruby_position_to_core(const char *text, int position)
{
	int			characters = 0;

	if (position <= 0 || GetDatabaseEncoding() != PG_SQL_ASCII)
		return position - 1;
	for (int i = 0; i < position - 1 && text[i] != '\0'; i++)
		characters += (text[i] & 0xc0) != 0x80;
	return characters;
}

int
plruby_position_from_core(const char *text, int position)
{
	int			bytes = 0;

	if (position < 0 || GetDatabaseEncoding() != PG_SQL_ASCII)
		return position + 1;
	for (; position > 0 && text[bytes] != '\0'; position--)
		bytes += pg_utf_mblen((const unsigned char *) text + bytes);
	return bytes + 1;
}
