// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "agent/base/board_rows.h"
#include "agent/base/input_path.h"
#include "agent/cli/dry_run.h"
#include "agent/cli/options/config_file.h"
#include "agent/cli/options/event_options.h"
#include "agent/cli/options/flight_options.h"
#include "agent/cli/options/link_options.h"
#include "agent/cli/options/sample_options.h"
#include "agent/cli/options/scope_options.h"
#include "agent/node/plan/plan.h"
#include "agent/node/plan/probe.h"
#include "agent/node/plan/sample_fields.h"
#include "agent/node/plan/tuning.h"
#include "agent/node/session/session.h"
#include "agent/node/source/perf/kernel_symbols.h"
#include "board.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"

#define MAX_RING_BYTES	MIN(64 * GIB, (uint64_t)SIZE_MAX / 4 + 1)
#define MAX_KEEP_BYTES	(1024 * 1024 * GIB)
#define MAX_WORKERS	64
#define MAX_DURATION_NS (3650 * NS_PER_DAY)

extern const struct command record_command;

/* The tables that a board may leave out. They apply to a live trace, and fill in plan_settings. */
#define DECLARE_OPTIONS(name) extern const struct option name##_options[];
#define BOARD_TABLE(name)     { name##_options, &settings.events },

BOARD_RECORD_OPTIONS(DECLARE_OPTIONS)

struct record_settings {
	struct plan_settings events;
	struct replay_settings replay;
	struct flight_settings flight;
	struct link_settings link;
	uint64_t ring_bytes, duration_ns, workers;
	const char *ring_path, *socket_path;
	bool dry_run, json, quiet;
};

static const struct option options[] = {
	{ "duration", 0, "TIME", "end after this long, such as 10s", option_duration,
	  OPTION_FIELD(record_settings, duration_ns), .topic = TOPIC_TIME, .min = NS_PER_MS,
	  .max = MAX_DURATION_NS },
	{ "ring", 0, "SIZE", "the memory for undelivered data, or for a flight recorder's history",
	  option_size, OPTION_FIELD(record_settings, ring_bytes), .topic = TOPIC_BUFFERS,
	  .min = RECORDER_MIN_RING_BYTES, .max = MAX_RING_BYTES },
	{ "workers", 0, "N", "compress a hardware trace on N more threads; 0 for none",
	  option_number, OPTION_FIELD(record_settings, workers), .topic = TOPIC_BUFFERS,
	  .max = MAX_WORKERS },
	{ "socket", 0, "PATH", "listen here for auxtap trigger and auxtap mark", option_text,
	  OPTION_FIELD(record_settings, socket_path), .topic = TOPIC_FLIGHT },
	{ "keep-size", 0, "SIZE", "with -o FILE, delete the oldest windows past this total",
	  option_size, OPTION_FIELD(record_settings, link.keep_bytes), .topic = TOPIC_FLIGHT,
	  .min = 1, .max = MAX_KEEP_BYTES },
	{ "ring-file", 0, "PATH",
	  "outlast a kill in this file, or a reset in reserved:NAME or /dev/pmem0", option_text,
	  OPTION_FIELD(record_settings, ring_path), .topic = TOPIC_FLIGHT },
	{ "quiet", 'q', NULL, "print only warnings, losses and errors", option_flag,
	  OPTION_FIELD(record_settings, quiet) },
	{ "dry-run", 0, NULL, "try the events and the output, and show them, but record nothing",
	  option_flag, OPTION_FIELD(record_settings, dry_run) },
	{ "json", 0, NULL, "print the dry run as JSON", option_flag,
	  OPTION_FIELD(record_settings, json) },
	{ "replay", 0, "PERF.DATA", "take the data from perf's recording, or from stdin for -",
	  option_text, OPTION_FIELD(record_settings, replay.path), .topic = TOPIC_REPLAY },
	{ "rate", 0, "SIZE", "replay this many bytes a second, dropping as hardware would",
	  option_size, OPTION_FIELD(record_settings, replay.rate), .topic = TOPIC_REPLAY, .min = 1,
	  .max = 1024 * GIB },
	{ "loop", 0, "N", "replay the recording N times", option_number,
	  OPTION_FIELD(record_settings, replay.loops), .topic = TOPIC_REPLAY, .min = 1,
	  .max = UINT32_MAX },
	{ 0 },
};

static enum status check_source(const struct record_settings *settings,
				const struct option_table *tables, const struct operands *command)
{
	if (settings->workers != WORKERS_BY_DEFAULT && settings->workers > BOARD_MAX_WORKERS)
		return misuse("--workers: got %d, but this %s build has at most %d",
			      (int)settings->workers, BOARD_NAME, BOARD_MAX_WORKERS);
	if (settings->json && !settings->dry_run)
		return misuse("--json applies only to --dry-run");
	if (settings->ring_path && !strcmp(settings->ring_path, link_destination(&settings->link)))
		return misuse("--ring-file and --output both name %s; give each its own",
			      settings->ring_path);
	if (settings->dry_run && settings->replay.path)
		return misuse(
			"--dry-run applies only to a live trace; auxtap info checks a recording");
	if (!settings->replay.path && (settings->replay.rate || settings->replay.loops))
		return misuse("--%s applies only to --replay",
			      settings->replay.rate ? "rate" : "loop");
	if (settings->replay.path && settings->events.aux_bytes && !BOARD_MAX_WORKERS)
		return misuse("--aux-size applies to no replay in this %s build", BOARD_NAME);
	if (settings->replay.path && settings->events.aux_bytes && !settings->replay.rate)
		return misuse("--aux-size applies to a replay only with --rate");
	if (settings->replay.path && command->count)
		return misuse(
			"--replay takes its events from the recording; leave out the command");
	/* The tables ahead of aux_options are those of a live trace. */
	for (size_t i = 0; settings->replay.path && tables[i].options != aux_options; i++)
		if (command->given[i])
			return misuse(
				"--replay takes its events from the recording; leave out --%s",
				command->given[i]->name);
	return STATUS_OK;
}

/*
 * --ring-file names either a file or memory that outlasts a reset. Such memory may be too small for
 * the board's usual ring, and then sets the default of --ring.
 */
static enum status set_up_ring(struct record_settings *settings)
{
	struct mirror_place *mirror = &settings->flight.mirror;
	enum status status = STATUS_OK;

	if (settings->ring_path)
		status = mirror_place_open(mirror, settings->ring_path,
					   settings->flight.enabled && !settings->replay.path,
					   settings->link.force);
	if (BOARD_HAS_CONTENT_OPTIONS && mirror->row && settings->events.samples.clock_id)
		return misuse(
			"-k: the log that a reset leaves is on the kernel's own clock; leave out -k with %s",
			settings->ring_path);
	if (mirror->row)
		settings->ring_path = NULL;
	if (!settings->ring_bytes)
		settings->ring_bytes = mirror_place_ring_bytes(mirror, BOARD_RING_BYTES);
	return status;
}

static enum status set_up_flight(struct record_settings *settings,
				 const struct option_table *tables, const struct operands *command)
{
	struct flight_settings *flight = &settings->flight;

	for (size_t i = 0; !flight->enabled && tables[i].options; i++)
		if (tables[i].options == flight_options && command->given[i])
			return misuse("--%s applies only to --flight", command->given[i]->name);
	if (flight->enabled && settings->ring_bytes < FLIGHT_MIN_RING_BYTES)
		return misuse("--ring: got %s, but --flight needs at least %s",
			      size_text(settings->ring_bytes).text,
			      size_text(FLIGHT_MIN_RING_BYTES).text);
	if (flight->on_demand && (settings->replay.path || !flight->after_ns))
		return misuse(
			"--on-demand records only for --after, so it needs a live trace and a time above 0");
	for_each_trigger(trigger, flight->triggers) {
		if (settings->replay.path && !trigger->row->is_remote)
			return misuse("--trigger %s needs a live trace; a replay has only SIGUSR2, "
				      "--socket and --trigger remote",
				      trigger->text);
		settings->link.takes_fire |= trigger->row->is_remote;
	}
	if (flight->enabled && settings->link.console.budget_ns)
		return misuse(
			"--budget does not apply to --flight, where --ring sets a window's size");
	settings->link.windows = settings->events.flight = flight->enabled;
	if (flight->enabled && triggers_complete(&flight->triggers))
		return STATUS_FAILED;
	settings->events.on_demand = flight->on_demand;
	settings->events.triggers = flight->triggers;
	return STATUS_OK;
}

static enum status record_replay(const struct record_settings *settings, struct session *session)
{
	const char *path = settings->replay.path;
	enum status status = input_path_protect(path, link_destination(&settings->link));

	text_copy(session->subject, sizeof(session->subject), input_path_name(path));
	if (!status)
		status = link_open(&session->link, &settings->link);
	if (!status)
		status = session_open_sources(session, NULL, &settings->replay);
	return status ? status : session_run(session);
}

static enum status fork_command(struct session *session, struct plan_settings *events)
{
	int error = child_fork(&session->child, session->command, link_uses_stdout(session->link));

	if (error)
		return fail("cannot run %s: %s", session->command[0], error_text(error));
	if (events->scope == SCOPE_COMMAND) {
		events->pids = &session->child.pid;
		events->pid_count = 1;
	}
	return STATUS_OK;
}

static enum status open_sources(struct session *session, struct plan *plan)
{
	enum status status;

	if (!plan->count && !plan->counters && plan->settings->scope == SCOPE_TASKS)
		return misuse("-p does not apply to %s; leave it out, or add an event",
			      plan->sources.rows[0]->about);
	plan_probe(plan);
	status = BOARD_HAS_SERVER_PMUS ? sample_fields_probe(plan) : STATUS_OK;
	if (!status)
		status = session_open_sources(session, plan, NULL);
	return status ? status : describe_kernel_symbols(plan, &session->description);
}

/* Takes a real run's steps, short of connecting and of enabling. The command is never let go. */
static enum status dry_run(struct record_settings *settings, struct session *session,
			   struct plan *plan)
{
	bool tried = !sysfs_moved();
	struct source_cost cost;
	enum status status = STATUS_OK;

	if (tried && session->command)
		status = fork_command(session, &settings->events);
	if (tried && !status)
		status = open_sources(session, plan);
	if (!status)
		status = session_estimate(session, plan, &cost);
	if (!status)
		status = session_check(session);
	if (status)
		return status;
	cost.working_bytes += link_memory_bytes(&settings->link);
	dry_run_show(plan, &cost, tried, settings->json);
	return STATUS_OK;
}

static enum status record_live(struct record_settings *settings, struct session *session,
			       struct plan *plan)
{
	enum status status = STATUS_OK;

	if (BOARD_HAS_SCOPE_OPTIONS)
		status = scope_options_finish(&settings->events, settings->duration_ns);
	if (!status)
		status = event_options_finish(&settings->events, session->command);
	settings->events.ring_bytes = settings->ring_bytes;
	if (!status)
		status = plan_build(plan, &settings->events);
	if (!status && settings->flight.mirror.row)
		plan_limit_waits(plan, MIRROR_NAP_NS);
	settings->link.dry_run = settings->dry_run;
	if (!status)
		status = link_open(&session->link, &settings->link);
	if (!status && settings->dry_run)
		return dry_run(settings, session, plan);
	if (!status && session->command)
		status = fork_command(session, &settings->events);
	if (status)
		return status;
	status = open_sources(session, plan);
	if (!status && BOARD_HAS_SERVER_PMUS)
		status = plan_tune(plan, &session->description);
	for_each_event(event, plan)
		if (event != plan->sideband)
			list_append(session->subject, sizeof(session->subject), event->name);
	for (size_t i = 0; i < plan->sources.count; i++)
		list_append(session->subject, sizeof(session->subject),
			    plan->sources.rows[i]->name);
	for (size_t i = 0; BOARD_HAS_COUNTERS && i < settings->events.counters.count; i++)
		list_append(session->subject, sizeof(session->subject),
			    settings->events.counters.texts[i]);
	return status ? status : session_run(session);
}

static enum status run(int argc, char **argv)
{
	struct record_settings settings = { .flight.after_ns = FLIGHT_DEFAULT_AFTER_NS,
					    .workers = WORKERS_BY_DEFAULT };
	const char *config = NULL;
	/* clang-format off */
	const struct option_table tables[] = {
		{ event_options, &settings.events },
		{ sample_options, &settings.events },
		BOARD_RECORD_OPTIONS(BOARD_TABLE)
		{ aux_options, &settings.events },
		{ flight_options, &settings.flight },
		{ options, &settings },
		{ link_options, &settings.link },
		{ live_link_options, &settings.link },
		{ config_options, &config },
		{ 0 },
	};
	/* clang-format on */
	struct session session = { 0 };
	struct plan plan = { 0 };
	struct operands command;
	enum status status;

	_Static_assert(ARRAY_SIZE(tables) <= MAX_OPTION_TABLES, "raise MAX_OPTION_TABLES");
	messages_join_service();
	status = options_parse(&record_command, tables, argc, argv, &command);
	messages_set_quiet(settings.quiet);
	if (!status)
		status = check_source(&settings, tables, &command);
	if (!status)
		status = set_up_ring(&settings);
	if (!status)
		status = set_up_flight(&settings, tables, &command);
	if (status) {
		mirror_place_close(&settings.flight.mirror);
		return status;
	}
	session.flight = settings.flight.enabled ? &settings.flight : NULL;
	session.ring_bytes = (size_t)settings.ring_bytes;
	session.workers = settings.workers;
	settings.replay.aux_bytes = settings.events.aux_bytes;
	session.socket_path = settings.socket_path;
	session.ring_path = settings.ring_path;
	session.user = settings.link.user;
	session.duration_ns = settings.duration_ns;
	session.command = command.count ? command.words : NULL;
	status = settings.replay.path ? record_replay(&settings, &session)
				      : record_live(&settings, &session, &plan);
	if (BOARD_HAS_SERVER_PMUS && plan_untune())
		status = STATUS_FAILED;
	session_close(&session);
	mirror_place_close(&settings.flight.mirror);
	plan_free(&plan);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "capture a trace to a file, a collector or a console",
	.usage = "--preset NAME[,NAME]... [OPTION]... [-o DEST] [-- COMMAND...]\n"
		 "[-e EVENT]... [-a | -C CPUS | -p PID] [OPTION]... [-o DEST] [-- COMMAND...]\n"
		 "--replay PERF.DATA [--rate SIZE [--aux-size SIZE]] [--loop N] [-o DEST]",
	.examples = "auxtap record --preset stalls,disk --duration 10s\n"
		    "auxtap record -e hisi_ptt --device nvme0 --duration 10s\n"
		    "auxtap record -e 'sched:*' -o sched.axt -- make\n"
		    "auxtap record -e 'i2c:*' --flight --trigger 'i2c:i2c_result if ret == -110'\n"
		    "auxtap record -a -o tls://collector:7433 --ca ca.pem --cert node1.pem",
	.runs_command = true,
	.run = run,
};
