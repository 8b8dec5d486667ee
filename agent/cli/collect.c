// SPDX-License-Identifier: MIT
#include "agent/base/confine.h"
#include "agent/cli/options/config_file.h"
#include "agent/desk/collector/collector.h"

#define MOST_BYTES  (MIB * GIB)
#define MOST_AGE_NS (3650 * NS_PER_DAY)

extern const struct command collect_command;

static enum status parse_listen(const struct option *option, const char *text, void *field)
{
	struct listening *listening = field;

	listening->given = true;
	if (endpoint_parse(&listening->endpoint, text))
		return misuse("--%s: got \"%s\", expected ADDR:PORT, [IPV6]:PORT or :PORT, with a "
			      "port from 0 to 65535",
			      option->name, text);
	return STATUS_OK;
}

static const struct option options[] = {
	{ "listen", 0, "ADDR:PORT", "where to listen; :PORT is every address, port 0 any free one",
	  parse_listen, OPTION_FIELD(collector_settings, agents) },
	{ "dir", 0, "STORE", "the folder for the captures, made if it is missing", option_text,
	  OPTION_FIELD(collector_settings, dir) },
	{ "ca", 0, "FILE", "the CA that signed the agents' certificates", option_text,
	  OPTION_FIELD(collector_settings, credentials.ca) },
	{ "cert", 0, "FILE", "this collector's certificate", option_text,
	  OPTION_FIELD(collector_settings, credentials.cert) },
	{ "key", 0, "FILE", "its key, unless that is in --cert", option_text,
	  OPTION_FIELD(collector_settings, credentials.key) },
	{ "crl", 0, "FILE", "the revoked certificates; SIGHUP reads all four files again",
	  option_text, OPTION_FIELD(collector_settings, crl) },
	{ "max-captures", 0, "N", "how many one agent may send at once (default 1024)",
	  option_number, OPTION_FIELD(collector_settings, max_captures), .min = 1,
	  .max = MAX_CONNECTIONS },
	{ "segment-size", 0, "SIZE", "seal a file once it is this large (default 256M)",
	  option_size, OPTION_FIELD(collector_settings, limits.bytes), .min = 4 * KIB,
	  .max = MOST_BYTES },
	{ "segment-age", 0, "TIME", "seal a file this long after its first frame (default 1h)",
	  option_duration, OPTION_FIELD(collector_settings, limits.age_ns), .min = 100 * NS_PER_MS,
	  .max = MOST_AGE_NS },
	{ "on-seal", 0, "PROGRAM",
	  "run it with the path of each sealed file, until it exits with 0", option_text,
	  OPTION_FIELD(collector_settings, shipping.program) },
	{ "on-seal-jobs", 0, "N", "how many of those at once (default 4)", option_number,
	  OPTION_FIELD(collector_settings, shipping.jobs), .min = 1, .max = MAX_SHIPPING_JOBS },
	{ "on-seal-timeout", 0, "TIME", "when to kill one, and try again (default 30m)",
	  option_duration, OPTION_FIELD(collector_settings, shipping.timeout_ns),
	  .min = 100 * NS_PER_MS, .max = MOST_AGE_NS },
	{ "keep-size", 0, "SIZE", "delete the oldest shipped files while the store is larger",
	  option_size, OPTION_FIELD(collector_settings, retention.bytes), .min = 1,
	  .max = MOST_BYTES },
	{ "keep-age", 0, "TIME", "delete shipped files that are older", option_duration,
	  OPTION_FIELD(collector_settings, retention.age_ns), .min = NS_PER_MS,
	  .max = MOST_AGE_NS },
	{ "quota", 0, "SIZE", "refuse an agent that has this much in the store", option_size,
	  OPTION_FIELD(collector_settings, limits.quota_bytes), .min = 4 * KIB, .max = MOST_BYTES },
	{ "metrics", 0, "ADDR:PORT", "serve /metrics for Prometheus and /health, in plain HTTP",
	  parse_listen, OPTION_FIELD(collector_settings, metrics) },
	{ "user", 0, "USER", "who to become once the port is bound and the keys are read",
	  option_user, OPTION_FIELD(collector_settings, user) },
	{ 0 },
};

static enum status run_collect(int argc, char **argv)
{
	struct collector_settings settings = {
		.limits = { .bytes = 256 * MIB, .age_ns = NS_PER_HOUR },
		.shipping = { .jobs = 4, .timeout_ns = NS_PER_HOUR / 2 },
	};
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
	if (!settings.agents.given || !settings.dir)
		return misuse("collect needs %s; auxtap collect --help has an example",
			      settings.agents.given ? "--dir STORE" : "--listen ADDR:PORT");
	return collector_run(&settings);
}

const struct command collect_command = {
	.name = "collect",
	.summary = "receive captures from agents over TLS, and store them",
	.usage = "--listen ADDR:PORT --dir STORE --ca FILE --cert FILE [OPTION]...",
	.examples =
		"auxtap collect --listen :7433 --dir store --ca keys/ca.pem --cert keys/lab.pem\n"
		"auxtap collect --config collector.conf --metrics :9433 --on-seal ./ship --keep-size 500G",
	.run = run_collect,
};
