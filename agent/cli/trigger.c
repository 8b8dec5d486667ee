// SPDX-License-Identifier: MIT
/* The command has two rows. A board with no collector lists trigger, and the others
 * trigger_anywhere. */
#include <inttypes.h>
#include <stdio.h>

#include "agent/base/capture_name.h"
#include "agent/base/json.h"
#include "agent/cli/options/options.h"
#include "agent/desk/collector/trigger_client.h"
#include "agent/node/session/control_client.h"
#include "proto/format/section.h"

#define SUMMARY	     "make a running flight recorder deliver a window"
#define SOCKET_USAGE "--socket PATH [--reason TEXT] [--wait] [-o FILE] [--json]"
#define SOCKET_EXAMPLE \
	"auxtap trigger --socket /run/auxtap/agent/socket --reason 'PSU 2 failed' --wait"

extern const struct command trigger_command, trigger_anywhere_command;

struct trigger_settings {
	const char *socket, *reason, *output;
	const char *dir, *agent;
	uint64_t most_bytes;
	bool wait, force, json;
};

static const struct option options[] = {
	{ "socket", 0, "PATH", "fire the recorder on this machine that has this --socket",
	  option_text, OPTION_FIELD(trigger_settings, socket) },
	{ "reason", 0, "TEXT", "why, for the window to keep", option_text,
	  OPTION_FIELD(trigger_settings, reason) },
	{ "wait", 0, NULL, "return only once the window is delivered or spooled", option_flag,
	  OPTION_FIELD(trigger_settings, wait) },
	{ "output", 'o', "FILE", "also write a copy of the window", option_text,
	  OPTION_FIELD(trigger_settings, output) },
	{ "max-size", 0, "SIZE", "leave the oldest frames out of the copy, so that it fits",
	  option_size, OPTION_FIELD(trigger_settings, most_bytes), .min = KIB, .max = 64 * GIB },
	{ "force", 0, NULL, "replace the file if it exists", option_flag,
	  OPTION_FIELD(trigger_settings, force) },
	{ "json", 0, NULL, "print JSON", option_flag, OPTION_FIELD(trigger_settings, json) },
	{ 0 },
};

static const struct option store_options[] = {
	{ "dir", 0, "STORE", "fire through the collector on this machine that has this --dir",
	  option_text, OPTION_FIELD(trigger_settings, dir) },
	{ "agent", 0, "GLOB", "with --dir, fire the recorders of the agents whose names match",
	  option_text, OPTION_FIELD(trigger_settings, agent) },
	{ 0 },
};

static void show(const struct trigger_settings *settings, const char *outcome, const char *id)
{
	struct json json = { .out = standard_output() };

	if (settings->json) {
		json_begin_object(&json, NULL);
		json_string(&json, "status", outcome);
		json_string(&json, "id", id);
		json_end_object(&json);
	} else if (id && !(settings->output && !strcmp(settings->output, "-"))) {
		write_printable(json.out, id, 0);
		write_string(json.out, "\n");
	}
}

static enum status fire(const struct trigger_settings *settings,
			struct control_connection *connection, struct output_file *copy)
{
	char verb[32] = "trigger", id[CAPTURE_ID_TEXT_SIZE];
	const char *fired;
	enum status status;

	if (copy)
		snprintf(verb, sizeof(verb), "copy %" PRIu64, settings->most_bytes);
	status = control_ask(connection, settings->socket, verb, "--reason",
			     settings->reason ? settings->reason : "");
	if (status == STATUS_USAGE)
		return status;
	fired = status ? NULL : control_expect(connection, "fired");
	if (!fired) {
		show(settings, strcmp(connection->line, "busy") ? "failed" : "busy", NULL);
		return STATUS_FAILED;
	}
	text_copy(id, sizeof(id), fired);
	if ((copy && (control_take_copy(connection, &copy->writer) || output_file_commit(copy))) ||
	    (settings->wait && !control_expect(connection, "safe"))) {
		if (settings->json)
			show(settings, "failed", id);
		return STATUS_FAILED;
	}
	show(settings, "fired", id);
	return STATUS_OK;
}

static enum status fire_here(const struct trigger_settings *settings)
{
	struct control_connection connection = { .fd = -1 };
	enum status status = STATUS_OK;
	struct output_file copy;

	if (settings->most_bytes && !settings->output)
		return misuse("--max-size applies only to a copy; name one with -o");
	if (settings->json && settings->output && !strcmp(settings->output, "-"))
		return misuse("--json and -o - both need stdout; give the copy a file");
	/* The copy is opened first, so that a mistake in its name costs no window. */
	if (settings->output) {
		capture_name_notice(settings->output);
		status = output_file_open(&copy, settings->output,
					  OUTPUT_BINARY | (settings->force ? OUTPUT_FORCE : 0u));
	}
	if (!status)
		status = fire(settings, &connection, settings->output ? &copy : NULL);
	if (settings->output)
		output_file_close(&copy);
	file_close(&connection.fd);
	return status;
}

static enum status run(int argc, char **argv)
{
	struct trigger_settings settings = { 0 };
	const struct option_table tables[] = { { options, &settings }, { 0 } };
	enum status status = options_parse(&trigger_command, tables, argc, argv, NULL);

	if (!status && !settings.socket)
		status = misuse("name the recorder with --socket PATH");
	return status ? status : fire_here(&settings);
}

const struct command trigger_command = {
	.name = "trigger",
	.summary = SUMMARY,
	.usage = SOCKET_USAGE,
	.examples = SOCKET_EXAMPLE,
	.run = run,
};

static enum status fire_through_store(const struct trigger_settings *settings)
{
	struct store_request request = { settings->wait, settings->agent,
					 settings->reason ? settings->reason : "" };

	if (!settings->agent)
		return misuse("say whom to fire with --agent GLOB; --agent '*' is all of them");
	if (settings->output || settings->most_bytes || settings->force)
		return misuse(
			"-o, --max-size and --force apply only to --socket; with --dir the windows go to the store");
	return trigger_through_store(settings->dir, &request, settings->json);
}

static enum status run_anywhere(int argc, char **argv)
{
	struct trigger_settings settings = { 0 };
	const struct option_table tables[] = { { store_options, &settings },
					       { options, &settings },
					       { 0 } };
	enum status status = options_parse(&trigger_anywhere_command, tables, argc, argv, NULL);

	if (status)
		return status;
	if (settings.socket ? settings.dir || settings.agent : !settings.dir)
		return misuse(
			"name the recorder with --socket PATH, or else several with --dir STORE and --agent GLOB");
	return settings.socket ? fire_here(&settings) : fire_through_store(&settings);
}

const struct command trigger_anywhere_command = {
	.name = "trigger",
	.summary = SUMMARY,
	.usage = SOCKET_USAGE "\n--dir STORE --agent GLOB [--reason TEXT] [--wait] [--json]",
	.examples =
		SOCKET_EXAMPLE "\nauxtap trigger --dir store --agent 'rack7-*' --reason INC-123",
	.run = run_anywhere,
};
