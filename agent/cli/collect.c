// SPDX-License-Identifier: MIT
#include "agent/cli/config_file.h"
#include "agent/collector/collector.h"
#include "agent/confine.h"

#define FIELD(name) .offset = offsetof(struct collector_settings, name)

extern const struct command collect_command;

static enum status parse_listen(const struct option *option, const char *text, void *field)
{
	struct collector_settings *settings = field;

	settings->has_listen = true;
	if (endpoint_parse(&settings->listen, text))
		return misuse("--%s: got \"%s\", expected ADDR:PORT, [IPV6]:PORT or :PORT, with a "
			      "port from 0 to 65535",
			      option->name, text);
	return STATUS_OK;
}

static const struct option options[] = {
	{ "listen", 0, "ADDR:PORT", "where to listen; :PORT is every address, port 0 any free one",
	  parse_listen, .offset = 0 },
	{ "dir", 0, "STORE", "the folder for the captures, made if it is missing", option_text,
	  FIELD(dir) },
	{ "ca", 0, "FILE", "the CA that signed the agents' certificates", option_text,
	  FIELD(credentials.ca) },
	{ "cert", 0, "FILE", "this collector's certificate", option_text, FIELD(credentials.cert) },
	{ "key", 0, "FILE", "its key, unless that is in --cert", option_text,
	  FIELD(credentials.key) },
	{ "crl", 0, "FILE", "the revoked certificates; SIGHUP reads all four files again",
	  option_text, FIELD(crl) },
	{ "max-captures", 0, "N", "how many one agent may send at once (default 1024)",
	  option_number, FIELD(max_captures), .min = 1, .max = MAX_SESSIONS },
	{ "user", 0, "USER", "who to become once the port is bound and the keys are read",
	  option_user, FIELD(user) },
	{ 0 },
};

static enum status run_collect(int argc, char **argv)
{
	struct collector_settings settings = { 0 };
	const char *config = NULL;
	const struct option_table tables[] = {
		{ options, &settings },
		{ config_options, &config },
		{ 0 },
	};
	enum status status;

	messages_join_service();
	status = options_parse(&collect_command, tables, argc, argv, NULL);
	if (status)
		return status;
	if (!settings.has_listen || !settings.dir)
		return misuse("collect needs %s; auxtap collect --help has an example",
			      settings.has_listen ? "--dir STORE" : "--listen ADDR:PORT");
	return collector_run(&settings);
}

const struct command collect_command = {
	.name = "collect",
	.summary = "receive captures from agents over TLS, and store them",
	.usage = "--listen ADDR:PORT --dir STORE --ca FILE --cert FILE [--key FILE] [--crl FILE]",
	.examples =
		"auxtap collect --listen :7433 --dir store --ca keys/ca.pem --cert keys/lab.pem",
	.run = run_collect,
};
