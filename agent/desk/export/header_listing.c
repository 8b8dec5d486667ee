// SPDX-License-Identifier: MIT
#include "agent/desk/export/header_listing.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/desk/base/wording.h"
#include "agent/desk/decode/pci_names.h"
#include "agent/desk/decode/tlp_row.h"
#include "agent/store/input.h"
#include "proto/pcie/header_log.h"
#include "proto/pcie/ptt_layout.h"
#include "proto/pcie/tlp_text.h"

#define LINE_SIZE	4096
#define LOGGER_COLUMNS	14
#define ADDRESS_LETTERS "0123456789abcdefABCDEF:."

void header_listing_begin(struct header_listing *listing)
{
	listing->table.format = TABLE_JSON_LIST;
	if (listing->json)
		table_begin(&listing->table, TLP_COLUMNS ",logged_by,line");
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
	} else {
		show_text(listing, tlp, span);
	}
	listing->shown++;
}

/*
 * Finds the PCI address of the device that logged a header. The kernel prints it somewhere in the
 * header's line, and lspci at the start of the device's paragraph.
 */
static bool find_logger(const char *line, bool at_start_only, struct short_text *logger)
{
	for (const char *at = line; *at; at += MAX(strspn(at, ADDRESS_LETTERS), 1)) {
		size_t length = strspn(at, ADDRESS_LETTERS);
		struct short_text word = { "" };
		struct pci_address address;

		length -= length && at[length - 1] == ':';
		memcpy(word.text, at, MIN(length, sizeof(word.text) - 1));
		if (!pci_address_parse(&address, word.text)) {
			*logger = word;
			return true;
		}
		if (at_start_only)
			break;
	}
	return false;
}

static void read_line(struct header_listing *listing, const char *line)
{
	struct header_log log;
	int found = header_log_find(&log, line);

	if (!find_logger(line, !found, &listing->logger) && found && strcasestr(line, "TLP Header"))
		listing->logger.text[0] = '\0';
	if (found > 0) {
		struct tlp tlp = tlp_from_words(log.word, log.prefix);

		header_listing_show(listing, &tlp, log.word, TLP_WORDS);
	} else if (found == -ENODATA) {
		listing->empty++;
	} else if (found) {
		listing->unread++;
		say("line %" PRIu64 ": %s: %.200s", listing->line,
		    found == -EBADMSG ? "expected four words of eight hexadecimal digits"
				      : "a flit-mode header, which auxtap does not decode",
		    line);
	}
}

/*
 * Reads one line, and drops the NULs that consoles and UTF-16 put in. If the line is too long, it
 * keeps the end.
 */
static bool take_line(struct input *input, char line[LINE_SIZE])
{
	size_t length = 0;
	struct span unread;
	char c = 0;

	while (c != '\n' && (unread = input_peek(input, 1)).bytes) {
		c = (char)unread.data[0];
		input_skip(input, 1);
		if (length == LINE_SIZE - 1) {
			length /= 2;
			memmove(line, line + LINE_SIZE - 1 - length, length);
		}
		if (c == '\r' && length)
			break;
		if (c && c != '\n' && c != '\r')
			line[length++] = c;
	}
	line[length] = '\0';
	return c || length;
}

enum status header_listing_read_stdin(struct header_listing *listing)
{
	char line[LINE_SIZE];
	struct input *input;
	int error;

	if (input_open(&input, "-", LINE_SIZE))
		return STATUS_FAILED;
	listing->from_log = true;
	for (listing->line = 1; take_line(input, line) && !listing->table.out->error;) {
		read_line(listing, line);
		listing->line += input->position && input->unread[-1] == '\n';
		/*
		 * Flush before waiting for input, so that headers from dmesg -w appear as they
		 * come.
		 */
		if (!input->held)
			writer_flush(listing->table.out);
	}
	error = input->error;
	input_close(input);
	if (listing->empty)
		say("left out %" PRIu64 " log%s of only zeros, where no header was logged",
		    listing->empty, plural(listing->empty));
	else if (!listing->shown && !listing->unread && !error)
		say("stdin has no \"TLP Header:\" and no \"HeaderLog:\"; lspci shows those with -vv, as root");
	return error ? STATUS_FAILED : listing->unread ? STATUS_LOSS : STATUS_OK;
}
