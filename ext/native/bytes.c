/*
 * bytes.c
 *	  A text as its bytes or its code points, percent-encoding, and SHA-1.
 */
#include "postgres.h"

#include "common/cryptohash.h"
#include "common/sha1.h"
#include "utils/memutils.h"

#include "native.h"

static Datum
numbered(FunctionCallInfo fcinfo, bool by_character)
{
	Span		rest = SPAN_ARG(0);
	int64	   *numbers;
	int			count = 0;

	if ((Size) SPAN_SIZE(rest) > MaxAllocSize / sizeof(int64))
		return BY_TWIN;
	numbers = palloc(SPAN_SIZE(rest) * sizeof(int64));
	while (rest.start < rest.end)
	{
		CHECK_FOR_INTERRUPTS();
		numbers[count++] = by_character ? next_code(&rest.start) : (unsigned char) *rest.start++;
	}
	return bigints_datum(numbers, count);
}

NATIVE(str_bytes)
{
	return numbered(fcinfo, false);
}

NATIVE(str_codepoints)
{
	return numbered(fcinfo, true);
}

static bool
is_letter_or_digit(char byte)
{
	return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

NATIVE(str_percent_encode)
{
	Span		whole = SPAN_ARG(0);
	Span		kept = SPAN_ARG(1);
	Span		space = SPAN_ARG(2);
	StringInfoData result;

	text_begin(&result);
	for (const char *at = whole.start; at < whole.end; at++)
	{
		CHECK_FOR_INTERRUPTS();
		if (*at == ' ')
			appendBinaryStringInfo(&result, space.start, SPAN_SIZE(space));
		else if (!IS_HIGHBIT_SET(*at) && (is_letter_or_digit(*at) || memchr(kept.start, *at, SPAN_SIZE(kept))))
			appendStringInfoChar(&result, *at);
		else
			appendStringInfo(&result, "%%%02X", (unsigned char) *at);
	}
	return text_finish(&result);
}

/* A server in FIPS mode may refuse. */
NATIVE(str_sha1)
{
	Span		message = SPAN_ARG(0);
	pg_cryptohash_ctx *state = pg_cryptohash_create(PG_SHA1);
	char		digest[SHA1_DIGEST_LENGTH];
	bool		done = pg_cryptohash_init(state) == 0 &&
		pg_cryptohash_update(state, (const uint8 *) message.start, SPAN_SIZE(message)) == 0 &&
		pg_cryptohash_final(state, (uint8 *) digest, sizeof(digest)) == 0;

	pg_cryptohash_free(state);
	return done ? span_datum((Span) {digest, digest + sizeof(digest)}) : BY_TWIN;
}
