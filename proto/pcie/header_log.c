// SPDX-License-Identifier: MIT
#include "proto/pcie/header_log.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "proto/base/text.h"

#define WORD_DIGITS 8
#define LINUX_ZERO  "0000000000" /* What %#010x makes of zero. */

/* Returns how many digits it had, or 0. */
static size_t take_word(const char **text, uint32_t *word)
{
	const char *at = *text + strspn(*text, " \t,"), *digits;
	uint64_t value;

	at += strncasecmp(at, "0x", 2) ? 0 : 2;
	at += starts_with(at, LINUX_ZERO) ? strlen(LINUX_ZERO) - WORD_DIGITS : 0;
	digits = at;
	if (take_number(&at, 16, &value) || at - digits > WORD_DIGITS ||
	    isalnum((unsigned char)*at))
		return 0;
	*word = (uint32_t)value;
	*text = at;
	return (size_t)(at - digits);
}

bool header_word_take(const char **text, uint32_t *word)
{
	return take_word(text, word);
}

/* Takes only a word of all eight digits, because a shorter one means that the line was cut. */
static bool take_logged_word(const char **text, uint32_t *word)
{
	return take_word(text, word) == WORD_DIGITS;
}

static const char *after(const char *line, const char *label)
{
	const char *found = strcasestr(line, label);

	return found ? found + strlen(label) : NULL;
}

static uint32_t find_prefix(const char *rest)
{
	uint32_t word, chosen = 0;

	rest = after(rest, "E-E Prefixes:");
	while (rest && take_logged_word(&rest, &word))
		if (!chosen || word >> TLP_CODE_SHIFT == TLP_PASID_PREFIX)
			chosen = word;
	return chosen;
}

int header_log_find(struct header_log *log, const char *line)
{
	const char *rest = after(line, "TLP Header:");
	uint32_t any_bits = 0, fifth;

	if (after(line, "TLP Header (Flit):"))
		return -EPROTONOSUPPORT;
	if (!rest)
		rest = after(line, "HeaderLog:");
	if (!rest)
		return 0;
	for (size_t i = 0; i < TLP_WORDS; i++) {
		if (!take_logged_word(&rest, &log->word[i]))
			return -EBADMSG;
		any_bits |= log->word[i];
	}
	log->prefix = find_prefix(rest);
	if (take_logged_word(&rest, &fifth))
		return -EPROTONOSUPPORT;
	return any_bits ? 1 : -ENODATA;
}
