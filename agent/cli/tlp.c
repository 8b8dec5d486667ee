// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "agent/cli/options/options.h"
#include "agent/desk/export/header_listing.h"
#include "platform/fs/file.h"
#include "proto/pcie/header_log.h"
#include "proto/pcie/ptt_entry.h"

#define MOST_WORDS 4096

extern const struct command tlp_command;

struct tlp_settings {
	bool json, narrow;
};

static const struct option options[] = {
	{ "json", 0, NULL, "print a list of objects", option_flag,
	  OPTION_FIELD(tlp_settings, json) },
	{ "4dw", 0, NULL, "the words are a hisi_ptt 4DW entry; an 8DW entry is known by its marker",
	  option_flag, OPTION_FIELD(tlp_settings, narrow) },
	{ 0 },
};

/* Returns how many words it took, or 0 if there are too few. */
static size_t decode_words(const uint32_t *words, size_t count, bool narrow, struct tlp *tlp)
{
	uint32_t header[TLP_WORDS] = { 0 }, prefix = 0;
	enum ptt_width width = narrow ? PTT_NARROW : PTT_WIDE;
	uint8_t entry[PTT_WIDE] = { 0 };
	size_t at = 0;

	memcpy(entry, words, MIN(count * sizeof(*words), sizeof(entry)));
	if (narrow || (ptt_has_marker(entry) && count * sizeof(*words) >= width)) {
		ptt_entry_decode(tlp, entry, width);
		return count * sizeof(*words) >= width ? width / sizeof(*words) : 0;
	}
	for (; at < TLP_WORDS && count - at >= TLP_WORDS && word_is_tlp_prefix(words[at]); at++)
		if (!prefix || words[at] >> TLP_CODE_SHIFT == TLP_PASID_PREFIX)
			prefix = words[at];
	count = MIN(count - at, TLP_WORDS);
	memcpy(header, words + at, count * sizeof(*words));
	*tlp = tlp_from_words(header, prefix);
	return count >= tlp_header_words(tlp) ? at + count : 0;
}

static enum status parse_words(const struct operands *operands, uint32_t *words, size_t *count)
{
	for (size_t i = 0; i < operands->count; i++) {
		const char *text = operands->words[i], *label = strrchr(text, ':');
		struct header_log log;
		int found = header_log_find(&log, text);

		if (found == -EPROTONOSUPPORT)
			return misuse(
				"got \"%s\", a flit-mode header, which auxtap does not decode",
				text);
		if (found > 0 && *count + TLP_WORDS < MOST_WORDS) {
			if (log.prefix)
				words[(*count)++] = log.prefix;
			memcpy(words + *count, log.word, sizeof(log.word));
			*count += TLP_WORDS;
			continue;
		}
		/* A pasted log line comes with its label. */
		if (strcasestr(text, "Header") && label)
			text = label + 1;
		else if (!strcasecmp(text, "TLP"))
			continue;
		while (*count < MOST_WORDS && header_word_take(&text, &words[*count]))
			++*count;
		if (!text[strspn(text, " \t\r\n,")])
			continue;
		if (*count == MOST_WORDS)
			return misuse("more than %d words: put them in a log on stdin", MOST_WORDS);
		return misuse(
			"got \"%s\", expected words of up to eight hexadecimal digits; a log goes on stdin: auxtap tlp <FILE",
			operands->words[i]);
	}
	return *count ? STATUS_OK
		      : misuse("expected a header's words, such as 40000001 0000000f 95e7f000");
}

/* With no listing it only checks them. */
static enum status show_words(struct header_listing *listing, const uint32_t *words, size_t count,
			      bool narrow)
{
	struct tlp tlp;

	for (size_t at = 0, taken; at < count; at += taken) {
		taken = decode_words(words + at, count - at, narrow, &tlp);
		if (!taken)
			return misuse("the header that starts with %08" PRIx32
				      " has %zu word%s, and needs %zu",
				      words[at], count - at, plural(count - at),
				      narrow ? TLP_WORDS : tlp_header_words(&tlp));
		if (!listing)
			continue;
		if (!narrow && !(words[at] | words[at + 1] | words[at + 2]))
			say("a header of zeros decodes as a read, but it is what an empty log holds");
		header_listing_show(listing, &tlp, words + at, taken);
	}
	return STATUS_OK;
}

static enum status run_tlp(int argc, char **argv)
{
	struct tlp_settings settings = { 0 };
	const struct option_table tables[] = { { options, &settings }, { 0 } };
	struct header_listing listing = { .table.out = standard_output() };
	uint32_t words[MOST_WORDS];
	struct operands operands;
	size_t count = 0;
	enum status status = options_parse(&tlp_command, tables, argc, argv, &operands);
	bool reads_log = !operands.count || (operands.count == 1 && !strcmp(*operands.words, "-"));

	if (!status && reads_log && (settings.narrow || file_is_terminal(FD_STDIN)))
		status = misuse(
			settings.narrow
				? "--4dw needs an entry's four words as arguments"
				: "tlp needs a header's words, or a log on stdin: dmesg | auxtap tlp");
	if (!status && !reads_log)
		status = parse_words(&operands, words, &count);
	if (!status)
		status = show_words(NULL, words, count, settings.narrow);
	if (status)
		return status;
	listing.json = settings.json;
	header_listing_begin(&listing);
	status = reads_log ? header_listing_read_stdin(&listing)
			   : show_words(&listing, words, count, settings.narrow);
	header_listing_end(&listing);
	return status;
}

const struct command tlp_command = {
	.name = "tlp",
	.summary = "decode PCIe TLP headers, from words or from a log",
	.usage = "WORD... [--4dw] [--json]\n[--json] <LOG",
	.examples = "auxtap tlp 60000001 01001e0f 00000004 02810040\n"
		    "dmesg | auxtap tlp\n"
		    "sudo lspci -vv | auxtap tlp --json",
	.run = run_tlp,
};
