// SPDX-License-Identifier: MIT
#include "agent/desk/export/header_listing.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/desk/base/wording.h"
#include "agent/desk/decode/pci_names.h"
#include "agent/desk/decode/tlp_row.h"
#include "agent/store/input.h"
#include "proto/pcie/header_scanner.h"
#include "proto/pcie/ptt_layout.h"
#include "proto/pcie/tlp_rules.h"
#include "proto/pcie/tlp_text.h"

#define LOGGER_COLUMNS 14
#define ESC	       '\033'
#define NO_BREAK_SPACE "\xc2\xa0"

void header_listing_begin(struct header_listing *listing)
{
	listing->table.format = TABLE_JSON_LIST;
	if (listing->json)
		table_begin(&listing->table, TLP_COLUMNS ",logged_by,line,malformed");
}

void header_listing_end(struct header_listing *listing)
{
	if (listing->json)
		table_end(&listing->table);
}

static void show_text(const struct header_listing *listing, const struct tlp *tlp,
		      struct span words)
{
	struct writer *out = listing->table.out;
	int columns = listing->from_log ? LOGGER_COLUMNS : 0;
	char text[TLP_FIELDS_BYTES];

	if (!listing->shown)
		write_format(out, "%-*s%-*s REQUESTER " TLP_FIELDS_HEADING "\n", columns,
			     columns ? "LOGGED BY" : "", TLP_TYPE_COLUMNS, "TYPE");
	*tlp_spell_type(text, tlp) = '\0';
	write_format(out, "%-*s%-*s %-9s ", columns, listing->logger.text, TLP_TYPE_COLUMNS, text,
		     tlp->type ? pci_id_text(tlp_requester(tlp)).text : "-");
	write_bytes(out, text, (size_t)(tlp_spell_fields(text, tlp) - text));
	*spell_words(text, words) = '\0';
	write_format(out, tlp->type ? "\n" : " [%s]\n", text);
	if (tlp_broken_rule(tlp))
		write_format(out, "%*s  malformed: it %s\n", columns, "", tlp_broken_rule(tlp));
}

void header_listing_show(struct header_listing *listing, const struct tlp *tlp,
			 const uint32_t *words, size_t count)
{
	uint8_t bytes[PTT_WIDE];
	struct span span = { memcpy(bytes, words, count * sizeof(*words)), count * sizeof(*words) };

	if (listing->json) {
		tlp_write_cells(&listing->table, tlp, span);
		table_word(&listing->table, listing->logger.text[0] ? listing->logger.text : NULL);
		table_number_if(&listing->table, listing->line, listing->from_log);
		table_text(&listing->table, tlp_broken_rule(tlp));
	} else {
		show_text(listing, tlp, span);
	}
	listing->shown++;
}

static void see_header(void *context, const struct scanned_header *header)
{
	struct header_listing *listing = context;
	const struct header_log *log = &header->log;

	listing->line = header->line;
	listing->logger = header->logger;
	if (header->result > 0) {
		struct tlp tlp = tlp_from_words(log->word, log->prefix);

		header_listing_show(listing, &tlp, log->word, TLP_WORDS);
	} else if (header->result == -ENODATA) {
		listing->empty++;
	} else {
		listing->unread++;
		say("line %" PRIu64 ": %s: %.200s", listing->line,
		    header->result == -EBADMSG ? "expected four words of eight hexadecimal digits"
					       : "a flit-mode header, which auxtap does not decode",
		    log->start);
	}
}

/* Skips the rest of a terminal's control sequence, such as the "[01;31m" that sets a colour. */
static void skip_control_sequence(struct input *input)
{
	struct span next = input_peek(input, 1);

	if (!next.bytes || next.data[0] != '[')
		return;
	do
		input_skip(input, 1);
	while ((next = input_peek(input, 1)).bytes && next.data[0] >= ' ' && next.data[0] < '@');
	if (next.bytes && next.data[0] >= '@')
		input_skip(input, 1);
}

/*
 * Reads one line, or a part of a long one. It drops colours and the NULs that consoles and UTF-16
 * put in, and makes a blank of the no-break space that web pages do.
 */
static bool take_line(struct input *input, char line[HEADER_LINE_SIZE])
{
	size_t length = 0;
	struct span unread;
	char c = 0;

	while (c != '\n' && length < HEADER_LINE_SIZE - 1 &&
	       (unread = input_peek(input, 1)).bytes) {
		c = (char)unread.data[0];
		input_skip(input, 1);
		if (c == '\r' && length)
			break;
		if (c == NO_BREAK_SPACE[1]) {
			length -= length && line[length - 1] == NO_BREAK_SPACE[0];
			c = ' ';
		}
		if (c == ESC)
			skip_control_sequence(input);
		else if (c && c != '\n' && c != '\r')
			line[length++] = c;
		if (c == ' ' && length > HEADER_LINE_SIZE / 2)
			break;
	}
	line[length] = '\0';
	return c || length;
}

enum status header_listing_read_stdin(struct header_listing *listing)
{
	struct header_scanner scanner = { .see = see_header, .context = listing };
	char line[HEADER_LINE_SIZE];
	struct input *input;
	int error;

	if (input_open(&input, "-", HEADER_LINE_SIZE))
		return STATUS_FAILED;
	listing->from_log = true;
	for (uint64_t number = 1; take_line(input, line) && !listing->table.out->error;) {
		header_scanner_take(&scanner, line, number);
		number += input->position && input->unread[-1] == '\n';
		/*
		 * Flush before waiting for input, so that headers from dmesg -w appear as they
		 * come.
		 */
		if (!input->held)
			writer_flush(listing->table.out);
	}
	header_scanner_finish(&scanner);
	error = input->error;
	input_close(input);
	if (listing->empty)
		say("left out %" PRIu64 " log%s of only zeros, where no header was logged",
		    listing->empty, plural(listing->empty));
	else if (!listing->shown && !listing->unread && !error)
		say("stdin has no \"TLP Header:\" and no \"HeaderLog:\"; lspci shows those with -vv, as root");
	return error ? STATUS_FAILED : listing->unread ? STATUS_LOSS : STATUS_OK;
}
