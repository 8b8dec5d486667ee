// SPDX-License-Identifier: MIT
#include "agent/node/pmu/knob.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/fs/sysfs.h"
#include "platform/process/exit_cleanup.h"
#include "proto/format/knob_entry.h"

#define VALUE_SIZE sizeof("4294967295\n")

struct change {
	struct change *earlier;
	char pmu[PMU_NAME_SIZE];
	const struct knob *knob;
	uint32_t before;
	char before_text[VALUE_SIZE];
	int read_fd, write_fd;
	struct exit_cleanup undo;
};

/* The latest first, which is the order to undo them in. */
static struct change *changes;

enum status knob_parse(const char *pmu, const char *text, struct knob_setting *setting)
{
	const char *equals = strchrnul(text, '=');
	char name[64], known[256] = "";
	struct nearest nearest = { .word = name };
	uint64_t value;

	snprintf(name, sizeof(name), "%.*s", (int)(equals - text), text);
	for (const struct knob *knob = pmu_row_of(pmu)->knobs; knob->name; knob++) {
		nearest_offer(&nearest, knob->name);
		list_append(known, sizeof(known), knob->name);
		if (strcmp(name, knob->name) != 0)
			continue;
		if (!*equals || parse_number(equals + 1, &value) || value > knob->max)
			return misuse("%s: got \"%s\", expected %s=N with N from 0 to %" PRIu32,
				      pmu, text, name, knob->max);
		*setting = (struct knob_setting){ knob, (uint32_t)value };
		return STATUS_OK;
	}
	say("%s has no knob \"%s\"", pmu, name);
	hint_nearest(nearest.best);
	hint("its knobs are %s", known);
	return STATUS_USAGE;
}

static int open_knob(const char *pmu, const struct knob *knob, int (*opener)(const char *path))
{
	char path[PATH_MAX];
	int error =
		path_format(path, "%s/" SYSFS_PMUS "/%s/tune/%s", sysfs_root(), pmu, knob->name);

	return error ? error : opener(path);
}

static int read_value(int fd, uint32_t *value)
{
	char text[16] = "";
	const char *digits = text;
	ssize_t length = fd < 0 ? fd : file_read_at(fd, text, sizeof(text) - 1, 0);
	uint64_t number = 0;
	int error = length < 0 ? (int)length : take_number(&digits, 10, &number);

	*value = (uint32_t)number;
	return error;
}

int knob_read(const char *pmu, const struct knob *knob, uint32_t *value)
{
	int fd = open_knob(pmu, knob, file_open), error = read_value(fd, value);

	file_close(&fd);
	return error;
}

enum status knob_refused(const char *pmu, const struct knob *knob, int error)
{
	say("%s: cannot use the knob %s: %s", pmu, knob->name, error_text(error));
	if (error == -EACCES)
		hint("the driver keeps its knobs for root: run as root");
	else if (error == -EROFS)
		hint("sysfs is read-only here, as in a container: run on the host");
	return STATUS_FAILED;
}

static enum status write_value(const struct change *change, uint32_t value)
{
	char text[VALUE_SIZE];
	uint32_t found;
	int error;

	snprintf(text, sizeof(text), "%" PRIu32 "\n", value);
	error = file_write_at(change->write_fd, text, strlen(text), 0);
	if (!error)
		error = read_value(change->read_fd, &found);
	if (error)
		return knob_refused(change->pmu, change->knob, error);
	if (found != value)
		return fail("%s: %s reads back as %" PRIu32 ", not %" PRIu32
			    "; the hardware did not take it",
			    change->pmu, change->knob->name, found, value);
	return STATUS_OK;
}

static void undo_at_once(const void *context)
{
	const struct change *change = context;

	file_write_at(change->write_fd, change->before_text, strlen(change->before_text), 0);
}

static void release(struct change *change)
{
	exit_cleanup_cancel(&change->undo);
	file_close(&change->read_fd);
	file_close(&change->write_fd);
	free(change);
}

enum status knob_change(const char *pmu, const struct knob_setting *setting, uint32_t *before)
{
	struct change *change = calloc(1, sizeof(*change));
	int error;

	if (!change)
		return fail("out of memory");
	text_copy(change->pmu, sizeof(change->pmu), pmu);
	change->knob = setting->knob;
	change->read_fd = open_knob(pmu, setting->knob, file_open);
	change->write_fd = open_knob(pmu, setting->knob, file_open_for_writing);
	error = change->write_fd < 0 ? change->write_fd : read_value(change->read_fd, before);
	if (error) {
		release(change);
		return knob_refused(pmu, setting->knob, error);
	}
	change->before = *before;
	snprintf(change->before_text, sizeof(change->before_text), "%" PRIu32 "\n", *before);
	change->earlier = changes;
	changes = change;
	exit_cleanup_add(&change->undo, undo_at_once, change);
	return write_value(change, setting->value);
}

void knobs_keep(void)
{
	while (changes) {
		struct change *change = changes;

		changes = change->earlier;
		release(change);
	}
}

enum status knobs_restore(void)
{
	enum status status = STATUS_OK;

	for (const struct change *change = changes; change; change = change->earlier) {
		if (!write_value(change, change->before))
			continue;
		hint("it was not restored: auxtap tune %s %s=%" PRIu32, change->pmu,
		     change->knob->name, change->before);
		status = STATUS_FAILED;
	}
	knobs_keep();
	return status;
}

/* Finds the last setting that --tune has for a knob. Its knob stays NULL if there is none. */
static enum status find_setting(const struct plan *plan, const char *pmu, const struct knob *knob,
				struct knob_setting *found)
{
	*found = (struct knob_setting){ 0 };
	for (size_t i = 0; i < plan->settings->tune_count; i++) {
		struct knob_setting setting = { 0 };
		enum status status = knob_parse(pmu, plan->settings->tunes[i], &setting);

		if (status)
			return status;
		if (setting.knob == knob)
			*found = setting;
	}
	return STATUS_OK;
}

enum status knobs_check(const struct plan *plan, const struct event *event)
{
	struct knob_setting unused;

	return find_setting(plan, event->pmu, NULL, &unused);
}

static void put_entry(struct packer *packer, const void *entry)
{
	knob_entry_put(packer, entry);
}

enum status knobs_apply(const struct plan *plan, const struct event *event,
			struct description *description)
{
	for (const struct knob *knob = event->row->knobs; knob->name; knob++) {
		struct knob_entry entry = { 0 };
		struct knob_setting setting;
		enum status status = find_setting(plan, event->pmu, knob, &setting);

		if (!status && setting.knob)
			status = knob_change(event->pmu, &setting, &entry.before);
		if (status)
			return status;
		/* A user who may trace but not read the knobs still gets a capture. */
		if (knob_read(event->pmu, knob, &entry.value))
			continue;
		if (setting.knob)
			say("%s: %s is %" PRIu32 " for this capture, and then %" PRIu32 " again",
			    event->pmu, knob->name, entry.value, entry.before);
		else
			entry.before = entry.value;
		text_copy(entry.pmu, sizeof(entry.pmu), event->pmu);
		text_copy(entry.name, sizeof(entry.name), knob->name);
		description_pack(description, SECTION_KNOBS, 0, put_entry, &entry);
	}
	return STATUS_OK;
}
