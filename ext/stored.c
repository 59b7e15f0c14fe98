/*
 * stored.c
 *	  Read the Ruby out of a stored form, which plx_py/emit/stored.py defines.
 *
 * This is in C so that a restore and plruby.source() need no Python.  It only
 * tells whether a form can be read; saying why not is left to the core.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/pg_crc.h"

#include "plruby.h"

#define HEADER_START	"/* plruby 1 crc32:"
#define HEADER_END		" */"
#define CHECKSUM_DIGITS 8
#define MARKER			"-- Ruby source:"

/* Cut the next line out of *rest, without its indentation and line end. */
static char *
next_line(char **rest)
{
	char	   *line = *rest;
	char	   *end;

	if (line == NULL)
		return NULL;
	line += strspn(line, " \t");
	end = line + strcspn(line, "\n");
	*rest = *end == '\0' ? NULL : end + 1;
	while (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	return line;
}

static bool
append_unescaped(StringInfo ruby, const char *text)
{
	static const char letters[] = "\\rst";
	static const char meanings[] = "\\\r \t";

	for (; *text != '\0'; text++)
	{
		const char *letter;

		if (*text != '\\')
		{
			appendStringInfoChar(ruby, *text);
			continue;
		}
		if (*++text == '\0' || (letter = strchr(letters, *text)) == NULL)
			return false;
		appendStringInfoChar(ruby, meanings[letter - letters]);
	}
	return true;
}

static bool
append_line(StringInfo ruby, const char *line)
{
	bool		escaped = strncmp(line, "--\\", 3) == 0;

	if (!escaped && strncmp(line, "--|", 3) != 0)
		return false;
	line += line[3] == ' ' ? 4 : 3;
	if (escaped)
		return append_unescaped(ruby, line);
	appendStringInfoString(ruby, line);
	return true;
}

static bool
has_checksum(const char *ruby, const char *digits)
{
	const char *utf8 = plruby_to_utf8(ruby);
	pg_crc32	crc;

	INIT_TRADITIONAL_CRC32(crc);
	COMP_TRADITIONAL_CRC32(crc, utf8, strlen(utf8));
	FIN_TRADITIONAL_CRC32(crc);
	return strncmp(psprintf("%08x", crc), digits, CHECKSUM_DIGITS) == 0;
}

/*
 * Give the Ruby, or NULL if this is no readable stored form of our version.
 * *intact tells whether the Ruby is the one that the code was compiled from.
 */
char *
plruby_stored_source(const char *stored, bool *intact)
{
	const char *digits;
	char	   *rest;
	char	   *line;
	bool		first = true;
	StringInfoData ruby;

	*intact = false;
	stored += strspn(stored, " \t\r\n");
	if (strncmp(stored, HEADER_START, strlen(HEADER_START)) != 0)
		return NULL;
	digits = stored + strlen(HEADER_START);
	if (strspn(digits, "0123456789abcdef") != CHECKSUM_DIGITS ||
		strncmp(digits + CHECKSUM_DIGITS, HEADER_END, strlen(HEADER_END)) != 0)
		return NULL;

	rest = pstrdup(stored);
	do
	{
		if ((line = next_line(&rest)) == NULL)
			return NULL;
	} while (strcmp(line, MARKER) != 0);

	initStringInfo(&ruby);
	while ((line = next_line(&rest)) != NULL)
	{
		if (*line == '\0')
			continue;
		if (!first)
			appendStringInfoChar(&ruby, '\n');
		first = false;
		if (!append_line(&ruby, line))
			return NULL;
	}

	*intact = has_checksum(ruby.data, digits);
	return ruby.data;
}
