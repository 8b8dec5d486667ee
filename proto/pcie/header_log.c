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

static bool take_label(const char **text, const char *label)
{
	const char *at = *text + strspn(*text, " \t");

	if (strncasecmp(at, label, strlen(label)) != 0)
		return false;
	*text = at + strlen(label);
	return true;
}

static void offer_prefix(struct header_log *log, uint32_t word)
{
	if (!log->prefix || word >> TLP_CODE_SHIFT == TLP_PASID_PREFIX)
		log->prefix = word;
}

static int take_log(struct header_log *log)
{
	uint32_t word;

	for (size_t i = 0; i < TLP_WORDS; i++)
		if (!take_logged_word(&log->end, &log->word[i]))
			return -EBADMSG;
	if (!take_label(&log->end, "E-E Prefixes:")) {
		const char *rest = log->end;

		return take_logged_word(&rest, &word) ? -EPROTONOSUPPORT : 1;
	}
	while (take_logged_word(&log->end, &word))
		offer_prefix(log, word);
	return 1;
}

/* The tracepoint does not pad its words. Newer kernels add the prefixes, and then zeros. */
static int take_array(struct header_log *log)
{
	bool is_flit = false;
	size_t count = 0;

	for (uint32_t word; take_word(&log->end, &word); count++) {
		if (count < TLP_WORDS)
			log->word[count] = word;
		else if (word_is_tlp_prefix(word))
			offer_prefix(log, word);
		else
			is_flit |= word != 0;
	}
	if (count < TLP_WORDS || !take_label(&log->end, "}"))
		return -EBADMSG;
	return is_flit ? -EPROTONOSUPPORT : 1;
}

static int take_header(struct header_log *log)
{
	if (take_label(&log->end, "TLP Header:") || take_label(&log->end, "HeaderLog:"))
		return take_log(log);
	if (take_label(&log->end, "TLP Header={"))
		return take_array(log);
	return take_label(&log->end, "TLP Header (Flit):") ? -EPROTONOSUPPORT : 0;
}

int header_log_find(struct header_log *log, const char *line)
{
	int found = 0;

	for (; *line && !found; line++) {
		if (!strchr("TtHh", *line))
			continue;
		*log = (struct header_log){ .start = line, .end = line };
		found = take_header(log);
	}
	return found > 0 && !(log->word[0] | log->word[1] | log->word[2] | log->word[3]) ? -ENODATA
											 : found;
}
