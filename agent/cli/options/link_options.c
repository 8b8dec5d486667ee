// SPDX-License-Identifier: MIT
#include "agent/cli/options/link_options.h"

#include <inttypes.h>

#include "proto/serial/armour.h"

#define MAX_LINGER_NS (365 * NS_PER_DAY)
#define MAX_BUDGET_NS (7 * NS_PER_DAY)
#define MIN_PACE      30
#define MIN_BANDWIDTH 256

static enum status parse_parity(const struct option *option, const char *text, void *field)
{
	struct parity_setting *parity = field;
	const char *rest = text;
	uint64_t percent;

	if (take_number(&rest, 10, &percent) || percent > option->max || rest[*rest == '%'])
		return misuse("--%s: got \"%s\", expected a whole percentage from 0 to %" PRIu64,
			      option->name, text, option->max);
	parity->given = true;
	parity->rows = ((unsigned int)percent * ARMOUR_BLOCK_ROWS + PERCENT / 2) / PERCENT;
	return STATUS_OK;
}

const struct option link_options[] = {
	{ "output", 'o', "DEST",
	  "FILE, - for stdout, console, serial:TTY[,BAUD] or tls://HOST:PORT[,...]; record's default is " LINK_DEFAULT_DESTINATION,
	  option_text, OPTION_FIELD(link_settings, destination), .topic = TOPIC_OUTPUT },
	{ "force", 0, NULL, "replace FILE if it exists", option_flag,
	  OPTION_FIELD(link_settings, force), .topic = TOPIC_OUTPUT },
	{ "ca", 0, "FILE", "the CA that signed the collector's certificate", option_text,
	  OPTION_FIELD(link_settings, credentials.ca), .topic = TOPIC_COLLECTOR },
	{ "cert", 0, "FILE", "this agent's certificate", option_text,
	  OPTION_FIELD(link_settings, credentials.cert), .topic = TOPIC_COLLECTOR },
	{ "key", 0, "FILE", "its key, unless that is in --cert", option_text,
	  OPTION_FIELD(link_settings, credentials.key), .topic = TOPIC_COLLECTOR },
	{ "linger", 0, "TIME", "at the end, wait this long for a collector (default 30s)",
	  option_duration, OPTION_FIELD(link_settings, linger_ns), .topic = TOPIC_COLLECTOR,
	  .min = NS_PER_MS, .max = MAX_LINGER_NS },
	{ "server-name", 0, "NAME", "the name in the collector's certificate, if not HOST",
	  option_text, OPTION_FIELD(link_settings, server_name), .topic = TOPIC_COLLECTOR },
	{ "bandwidth", 0, "SIZE", "send a collector at most this many bytes a second", option_size,
	  OPTION_FIELD(link_settings, bandwidth), .topic = TOPIC_COLLECTOR, .min = MIN_BANDWIDTH,
	  .max = 1024 * GIB },
	{ "pace", 0, "SIZE", "print this many characters a second (default: the line's speed)",
	  option_size, OPTION_FIELD(link_settings, console.pace), .topic = TOPIC_CONSOLE,
	  .min = MIN_PACE, .max = GIB },
	{ "parity", 0, "PERCENT", "the share of printed lines that repair lost ones (default 10)",
	  parse_parity, OPTION_FIELD(link_settings, console.parity), .topic = TOPIC_CONSOLE,
	  .max = PERCENT * ARMOUR_MAX_PARITY / ARMOUR_BLOCK_ROWS },
	{ "resend", 0, NULL, "after printing, repeat the lines that auxtap pull asks for",
	  option_flag, OPTION_FIELD(link_settings, console.resend), .topic = TOPIC_CONSOLE },
	{ "user", 0, "USER", "become this user once everything is open", option_user,
	  OPTION_FIELD(link_settings, user) },
	{ 0 },
};

const struct option live_link_options[] = {
	{ "spool", 0, "DIR", "save what cannot be delivered in DIR, and deliver it later",
	  option_text, OPTION_FIELD(link_settings, spool), .topic = TOPIC_COLLECTOR },
	{ "spool-size", 0, "SIZE", "the most that the spool may hold (default 256M)", option_size,
	  OPTION_FIELD(link_settings, spool_bytes), .topic = TOPIC_COLLECTOR, .min = 4096,
	  .max = 1024 * GIB },
	{ "budget", 0, "TIME", "end the capture when printing it would take this long",
	  option_duration, OPTION_FIELD(link_settings, console.budget_ns), .topic = TOPIC_CONSOLE,
	  .min = NS_PER_MS, .max = MAX_BUDGET_NS },
	{ 0 },
};
