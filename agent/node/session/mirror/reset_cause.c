// SPDX-License-Identifier: MIT
#include "agent/node/session/mirror/reset_cause.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/devpath.h"
#include "platform/fs/folder.h"
#include "platform/process/machine.h"
#include "proto/base/crc32c.h"
#include "proto/base/text.h"
#include "proto/format/pstore_log.h"

#define WATCHDOGS      "/sys/class/watchdog"
#define CARD_RESET     0x20 /* WDIOF_CARDRESET */
#define PANIC_WORDS    "Kernel panic - "
#define PANIC_SIZE     160 /* That leaves room in the reason for the watchdogs. */
#define MAX_FILE_BYTES ((size_t)16 << 20)
/* The parts of one dump are written within this time, and no clock is further off. */
#define SLACK_NS (10 * NS_PER_S)

/* systemd-pstore moves the files from the first to the second, early in the boot. */
static const char *const pstore_folders[] = { "/sys/fs/pstore", "/var/lib/systemd/pstore" };

struct log_file {
	struct pstore_heading heading; /* Part 0 for a console's record. */
	uint64_t modified_ns, last_line_ns;
	uint32_t crc;
	struct span lines;
};

struct log_visitor {
	void (*see)(void *context, const struct log_file *file);
	void *context;
};

/* A dump that the kernel could not decompress has no heading, and is passed over. */
static void visit_file(void *context, const char *path, const char *name)
{
	const struct log_visitor *visitor = context;
	bool is_dump = starts_with(name, "dmesg-");
	struct log_file file = { 0 };
	struct file_status status;
	struct pstore_line line;
	struct cursor rest;
	char *content;
	size_t bytes;

	if ((!is_dump && !starts_with(name, "console-")) || path_status(path, &status) ||
	    path_load(path, MAX_FILE_BYTES, &content, &bytes))
		return;
	rest = cursor_over((struct span){ (const uint8_t *)content, bytes });
	file.modified_ns = status.modified_ns;
	file.crc = crc32c(0, content, bytes);
	if (!is_dump || pstore_heading_take(&rest, &file.heading)) {
		file.lines = (struct span){ rest.at, rest.left };
		while (pstore_line_take(&rest, &line))
			file.last_line_ns = MAX(file.last_line_ns, line.line.time_ns);
		visitor->see(visitor->context, &file);
	}
	free(content);
}

static void visit_logs(void (*see)(void *context, const struct log_file *file), void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(pstore_folders); i++)
		folder_visit(pstore_folders[i], visit_file, &(struct log_visitor){ see, context });
}

static void note_old_log(void *context, const struct log_file *file)
{
	if (file->heading.part <= 1)
		put_u32(context, file->crc);
}

void reset_cause_note_start(struct mirror_header *header)
{
	struct packer old_logs = packer_over(header->old_logs, sizeof(header->old_logs));

	path_read_text(BOOT_ID_PATH, header->boot_id, sizeof(header->boot_id));
	visit_logs(note_old_log, &old_logs);
}

/* Gathers the end of one log. Its text grows backwards, from the end of the storage. */
struct log_search {
	const struct mirror_header *slot;
	struct log_file taken; /* The last part. Its lines are no longer there. */
	uint8_t *storage;
	size_t room;
	bool is_full;
};

/* A line that does not fit whole is left out, and so is all before it. */
static void take_part(struct log_search *search, const struct log_file *file)
{
	struct span lines = file->lines;
	size_t skipped = lines.bytes - MIN(lines.bytes, search->room);

	while (skipped && skipped < lines.bytes && lines.data[skipped - 1] != '\n')
		skipped++;
	search->room -= lines.bytes - skipped;
	memcpy(search->storage + search->room, lines.data + skipped, lines.bytes - skipped);
	search->taken = *file;
	search->is_full = skipped;
}

/*
 * pstore keeps a dump until someone removes it. One that was there when the recorder started, or
 * that ends well before the recorder did, is of another fault. A dump is worth more than a
 * console's record.
 */
static void see_last_part(void *context, const struct log_file *file)
{
	struct log_search *search = context;
	const struct log_file *best = &search->taken;

	for (size_t i = 0; i < MIRROR_OLD_LOGS; i++)
		if (search->slot->old_logs[i] == file->crc)
			return;
	if (file->heading.part > 1 || file->heading.part < best->heading.part ||
	    (file->heading.part && file->last_line_ns &&
	     file->last_line_ns + SLACK_NS < search->slot->time_ns) ||
	    (file->heading.part == best->heading.part && file->last_line_ns < best->last_line_ns))
		return;
	search->room = RESET_CAUSE_TEXT_BYTES;
	take_part(search, file);
}

/* EFI and ERST cut a dump into small parts. */
static void see_earlier_part(void *context, const struct log_file *file)
{
	struct log_search *search = context;
	const struct log_file *later = &search->taken;

	if (!search->is_full && file->heading.part == later->heading.part + 1 &&
	    !strcmp(file->heading.dump, later->heading.dump) &&
	    file->modified_ns + SLACK_NS >= later->modified_ns &&
	    file->modified_ns <= later->modified_ns + SLACK_NS)
		take_part(search, file);
}

static struct span find_log(const struct mirror_header *slot,
			    uint8_t storage[RESET_CAUSE_TEXT_BYTES])
{
	struct log_search search = { .slot = slot,
				     .storage = storage,
				     .room = RESET_CAUSE_TEXT_BYTES };

	visit_logs(see_last_part, &search);
	for (uint64_t part = 0; search.taken.heading.part > part;) {
		part = search.taken.heading.part;
		visit_logs(see_earlier_part, &search);
	}
	return (struct span){ storage + search.room, RESET_CAUSE_TEXT_BYTES - search.room };
}

/* Leaves out the lines that are older than the window, and those that the ring has already. */
static void take_log(struct reset_cause *cause, const struct mirror_header *slot)
{
	uint64_t since_ns = MAX(slot->parts[MIRROR_HISTORY].start_ns, slot->logged_ns);
	struct cursor rest = cursor_over(find_log(slot, cause->text));
	struct packer log = packer_over(cause->log, sizeof(cause->log));
	uint64_t time_ns = 0;
	struct pstore_line line;

	while (pstore_line_take(&rest, &line)) {
		const char *panic = strstr(line.text, PANIC_WORDS);

		if (panic && !cause->reason[0])
			text_copy(cause->reason, PANIC_SIZE, panic);
		/*
		 * A line with no time follows the one before, or else the recorder's last sign of
		 * life.
		 */
		time_ns = line.line.time_ns ? line.line.time_ns : time_ns;
		line.line.time_ns = time_ns ? time_ns : slot->time_ns;
		if (line.line.time_ns < since_ns)
			continue;
		log_line_put(&log, &line.line);
		if (!packer_full(&log))
			cause->ending.log = packer_span(&log);
		cause->ending.time_ns = MAX(cause->ending.time_ns, line.line.time_ns);
	}
}

static void add_watchdog(void *reason, const char *folder, const char *name)
{
	char text[MIRROR_REASON_SIZE];
	uint64_t status;

	if (!devpath_text(folder, "bootstatus", text, sizeof(text)) || parse_number(text, &status))
		return;
	snprintf(text, sizeof(text), "%.32s %s boot status %#" PRIx64, name,
		 status & CARD_RESET ? "reset the machine and has" : "has", status);
	list_append(reason, MIRROR_REASON_SIZE, text);
}

void reset_cause_find(struct reset_cause *cause, const struct mirror_header *slot,
		      const struct mirror_header *now)
{
	cause->ending = (struct mirror_ending){ "reset", cause->reason, .time_ns = slot->time_ns };
	if (now->boot_id[0] && !memcmp(slot->boot_id, now->boot_id, sizeof(now->boot_id))) {
		cause->ending.trigger = "crash";
		cause->ending.reason = "the recorder was killed or crashed, and the machine ran on";
		return;
	}
	cause->reason[0] = '\0';
	take_log(cause, slot);
	if (!cause->reason[0])
		text_copy(cause->reason, sizeof(cause->reason), "no panic is on record");
	folder_visit(WATCHDOGS, add_watchdog, cause->reason);
}
