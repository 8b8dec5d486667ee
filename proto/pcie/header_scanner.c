// SPDX-License-Identifier: MIT
#include "proto/pcie/header_scanner.h"

#include <ctype.h>
#include <errno.h>

#include "proto/base/digits.h"
#include "proto/pcie/pci_function.h"

#define ADDRESS_LETTERS "0123456789abcdefABCDEF:."
#define WORD_LETTERS	"0123456789abcdefx"
/* What mail, forums, commit messages and a byte order mark put before a line. */
#define MARGIN	      " \t>|#*+`\"\xef\xbb\xbf\xff\xfe"
#define FIRMWARE_MARK "[Hardware Error]"
#define WORD_DIGITS   8

/* Takes a run of the letters that an address has, or else one other. Returns whether it was one. */
static bool take_address(const char **text, struct short_text *found)
{
	size_t run = strspn(*text, ADDRESS_LETTERS);
	struct short_text word = { "" };
	struct pci_address address;

	memcpy(word.text, *text,
	       MIN(run - (run && (*text)[run - 1] == ':'), sizeof(word.text) - 1));
	*text += MAX(run, 1);
	/* A time of day, such as 10:11:12.5, has only two digits where the domain would be. */
	if (pci_address_parse(&address, word.text) || (word.text[2] == ':' && word.text[5] == ':'))
		return false;
	*found = word;
	return true;
}

/* Follows which devices the text names, up to end. */
static void note_devices(struct header_scanner *scanner, const char *text, const char *end)
{
	while (text < end) {
		bool is_blank = *text == ' ';

		if (starts_with(text, FIRMWARE_MARK))
			scanner->in_line = scanner->in_firmware;
		if (starts_with(text, "section_type:"))
			scanner->in_line = scanner->in_firmware = (struct short_text){ "" };
		/* These end "device_id:" and "aer_event:". */
		if (starts_with(text, "_id:") || starts_with(text, "_event:")) {
			scanner->announced =
				text[1] == 'i' ? &scanner->in_firmware : &scanner->in_tracepoint;
			text = strchr(text, ':') + 1;
			continue;
		}
		if (take_address(&text, &scanner->in_line) && scanner->announced)
			*scanner->announced = scanner->in_line;
		if (!is_blank)
			scanner->announced = NULL;
	}
}

static void report(struct header_scanner *scanner, struct scanned_header *header)
{
	const char *label = header->log.start;
	bool is_lspci = tolower((uint8_t)*label) == 'h';

	header->logger = scanner->in_line;
	if (is_lspci && !header->logger.text[0])
		header->logger = scanner->in_lspci;
	else if (!header->logger.text[0] && label[strlen("TLP Header")] == '=')
		header->logger = scanner->in_tracepoint;
	scanner->see(scanner->context, header);
	scanner->in_line = scanner->in_tracepoint = (struct short_text){ "" };
}

/* Whether nothing but the start of a word follows what was understood of a header. */
static bool is_cut(const struct header_log *log)
{
	const char *rest = log->end + strspn(log->end, " \t,");

	rest += strspn(rest, WORD_LETTERS);
	return !rest[strspn(rest, " \t")] && rest - log->start < HEADER_HELD_SIZE / 2;
}

/* Where the start of a label ends the text, or else the text's end. */
static const char *cut_label(const char *text)
{
	static const char *const labels[] = { "TLP Header:", "TLP Header={", "HeaderLog:" };
	size_t length = strlen(text);

	for (size_t kept = MIN(length, strlen(labels[1])); kept; kept--)
		for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
			if (starts_with(labels[i], text + length - kept))
				return text + length - kept;
	return text + length;
}

/* Reports the headers in scanner->text, and leaves there only what the next line may complete. */
static void scan(struct header_scanner *scanner, size_t held_bytes, uint64_t line, bool is_last)
{
	const char *text = scanner->text, *held = NULL;
	struct scanned_header header;

	while (!held && (header.result = header_log_find(&header.log, text))) {
		note_devices(scanner, text, header.log.start);
		header.line =
			header.log.start < scanner->text + held_bytes ? scanner->held_line : line;
		if (!is_last && header.result == -EBADMSG && is_cut(&header.log)) {
			held = header.log.start;
			line = header.line;
		} else {
			report(scanner, &header);
		}
		text = header.log.end;
	}
	if (!held) {
		held = is_last ? text + strlen(text) : cut_label(text);
		note_devices(scanner, text, held);
	}
	scanner->held_line = line;
	memmove(scanner->text, held, strlen(held) + 1);
}

/* Whether a line goes on with a header's words, and does not just start with a date or an address.
 */
static bool starts_with_words(const char *line)
{
	const char *end = line + strspn(line, WORD_LETTERS);

	return (!*end || (end > line && strchr(" \t", *end)) || strchr(",}", *end)) &&
	       !(glob_matches(" [0-9][0-9]:[0-9][0-9]:*", end));
}

/* Returns what belongs between the text that is held and the next line, or NULL if they are apart.
 */
static const char *joint(const char *held, const char *line)
{
	const char *word = held + strlen(held);
	struct header_log log;

	if (!header_log_find(&log, held))
		return !strcmp(held, "TLP") ? " " : "";
	if (!starts_with_words(line))
		return NULL;
	while (strchr(WORD_LETTERS, word[-1]))
		word--;
	return strlen(word) - (starts_with(word, "0x") ? 2 : 0) < WORD_DIGITS ? "" : " ";
}

void header_scanner_finish(struct header_scanner *scanner)
{
	scan(scanner, strlen(scanner->text), scanner->held_line, true);
}

void header_scanner_take(struct header_scanner *scanner, const char *line, uint64_t number)
{
	bool is_new_line = number != scanner->last_line;
	const char *between = "", *first;
	size_t held_bytes;
	char *end;

	scanner->last_line = number;
	line += is_new_line ? strspn(line, MARGIN) : 0;
	if (!*line)
		return;
	if (scanner->text[0])
		between = is_new_line ? joint(scanner->text, line) : " ";
	if (!between)
		header_scanner_finish(scanner);
	held_bytes = strlen(scanner->text);
	/* The kernel names the device in the header's own line, unless that was wrapped. */
	if (is_new_line && !scanner->is_open && held_bytes < strlen("TLP"))
		scanner->in_line.text[0] = '\0';
	/* lspci names it at the start of a paragraph. */
	first = line;
	if (is_new_line && held_bytes < strlen("TLP"))
		take_address(&first, &scanner->in_lspci);

	end = spell_text(scanner->text + held_bytes, between ? between : "");
	text_copy(end, HEADER_LINE_SIZE, line);
	/* Some editors and terminals mark a line that they have wrapped with a backslash. */
	for (end += strlen(end); end > scanner->text && strchr(" \t\\", end[-1]);)
		*--end = '\0';
	scanner->is_open = ends_with(scanner->text, "AER:") || ends_with(scanner->text, "DPC:") ||
			   ends_with(scanner->text, FIRMWARE_MARK ":") ||
			   glob_matches("*[0-9a-f].[0-7]:", scanner->text);
	scan(scanner, held_bytes, number, false);
}
