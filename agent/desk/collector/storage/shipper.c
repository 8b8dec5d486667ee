// SPDX-License-Identifier: MIT
#include "agent/desk/collector/storage/shipper.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "platform/net/socket.h"
#include "platform/process/child.h"
#include "platform/process/subprocess.h"
#include "platform/process/wait.h"

#define FIRST_RETRY_NS NS_PER_S
#define MOST_DOUBLINGS 6
#define PAUSE_NS       (500 * NS_PER_MS) /* After a failure, so that an outage is no busy loop. */
#define LINES_A_MINUTE 10
#define OUTCOME_SIZE   96

/* Runs in a helper. It is given a path, and answers "" or what went wrong. */
static void serve(int channel, const void *argument)
{
	const struct shipping_settings *settings = argument;
	char path[PATH_MAX], program[PATH_MAX], outcome[OUTCOME_SIZE];
	ssize_t got;

	text_copy(program, sizeof(program), settings->program);
	while ((got = file_read_some(channel, path, sizeof(path) - 1)) > 0) {
		int status;

		path[got] = '\0';
		status = subprocess_run((char *[]){ program, path, NULL }, channel,
					clock_steady_ns() + settings->timeout_ns);
		if (status == -ETIMEDOUT)
			snprintf(outcome, sizeof(outcome), "it took over %s (--on-seal-timeout)",
				 duration_text(settings->timeout_ns).text);
		else if (status < 0)
			text_copy(outcome, sizeof(outcome), error_text(status));
		else if (status)
			snprintf(outcome, sizeof(outcome), "exit status %d", status);
		else
			outcome[0] = '\0';
		file_write(channel, outcome, strlen(outcome) + 1);
	}
}

enum status shipper_open(struct shipper *shipper, const struct shipping_settings *settings,
			 const struct user *user)
{
	int error = settings->program ? child_check_program(settings->program) : 0;

	shipper->settings = settings;
	shipper->log.lock = (struct lock)LOCK_INITIALIZER;
	shipper->log.lines_a_minute = LINES_A_MINUTE;
	if (error) {
		say("--on-seal: cannot run \"%s\": %s", settings->program, error_text(error));
		hint("name one executable file; it runs with no shell, so arguments need a script");
		return STATUS_USAGE;
	}
	while (settings->program && !error && shipper->job_count < settings->jobs) {
		struct helper_process *helper = &shipper->jobs[shipper->job_count++].helper;

		helper->keeps_stderr = true;
		error = helper_process_fork(helper, user, serve, settings);
	}
	return error ? fail("cannot start a process for --on-seal: %s", error_text(error))
		     : STATUS_OK;
}

void shipper_close(struct shipper *shipper)
{
	for (size_t i = 0; i < shipper->job_count; i++) {
		helper_process_close(&shipper->jobs[i].helper);
		free(shipper->jobs[i].file);
	}
}

static void retry_later(struct shipper *shipper, struct inventory *inventory,
			struct sealed_file *file, const char *cause)
{
	uint64_t delay_ns = FIRST_RETRY_NS << MIN(file->failures, MOST_DOUBLINGS);

	inventory->counters->shipping_failures++;
	if (log_allows(&shipper->log, "--on-seal"))
		say("--on-seal failed for %s: %s; it stays, and is tried again", file->path, cause);
	file->failures++;
	file->due_ns = clock_wall_ns() + delay_ns;
	file_queue_put(&inventory->to_ship, file);
}

static void take_outcome(struct shipper *shipper, struct inventory *inventory,
			 struct shipping_job *job)
{
	struct pollfd answer = { job->helper.channel, POLLIN, 0 };
	char outcome[OUTCOME_SIZE] = "";
	int error;

	if (wait_for(&answer, 1, 0) <= 0)
		return;
	if (file_read_some(job->helper.channel, outcome, sizeof(outcome) - 1) <= 0) {
		text_copy(outcome, sizeof(outcome), "its helper was killed, which takes a restart");
		helper_process_close(&job->helper);
	}
	if (outcome[0]) {
		job->pause_until_ns = clock_steady_ns() + PAUSE_NS;
		retry_later(shipper, inventory, job->file, outcome);
	} else {
		inventory->counters->shipped_files++;
		error = inventory_shipped(inventory, job->file);
		if (error && log_allows(&shipper->log, "--on-seal"))
			say("cannot mark a file as shipped, so it may go again: %s",
			    error_text(error));
	}
	job->file = NULL;
}

/*
 * Only a retry waits until it is due. A wait beyond the longest delay means that the wall clock was
 * set back, so that file goes at once.
 */
static struct sealed_file *next_file(struct inventory *inventory)
{
	struct sealed_file *file;

	while ((file = file_queue_take(&inventory->to_ship, UINT64_MAX))) {
		uint64_t wait_ns = file->due_ns - clock_wall_ns();

		if (file->failures && wait_ns <= FIRST_RETRY_NS << MOST_DOUBLINGS) {
			file_queue_put(&inventory->to_ship, file);
			return NULL;
		}
		if (path_exists(file->path))
			return file;
		inventory_shipped(inventory, file);
	}
	return NULL;
}

void shipper_turn(struct shipper *shipper, struct inventory *inventory)
{
	for (size_t i = 0; i < shipper->job_count; i++) {
		struct shipping_job *job = &shipper->jobs[i];

		if (job->file)
			take_outcome(shipper, inventory, job);
		if (job->file || !job->helper.pid || clock_steady_ns() < job->pause_until_ns)
			continue;
		job->file = next_file(inventory);
		/* If this fails, the helper has gone, and reading its answer will say so. */
		if (job->file)
			file_write(job->helper.channel, job->file->path, strlen(job->file->path));
	}
}

bool shipper_is_busy(const struct shipper *shipper)
{
	struct pollfd fds[MAX_SHIPPING_JOBS];

	return shipper_watch(shipper, fds);
}

size_t shipper_watch(const struct shipper *shipper, struct pollfd fds[MAX_SHIPPING_JOBS])
{
	size_t running = 0;

	for (size_t i = 0; i < shipper->job_count; i++)
		if (shipper->jobs[i].file)
			fds[running++] =
				(struct pollfd){ shipper->jobs[i].helper.channel, POLLIN, 0 };
	return running;
}
