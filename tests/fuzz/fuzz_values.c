// SPDX-License-Identifier: MIT
/* The values of options: CPU lists, quantities, times, endpoints and globs. */
#include "proto/base/cpu_set.h"
#include "proto/base/endpoint.h"
#include "proto/base/moment.h"
#include "proto/base/text.h"
#include "tests/fuzz/harness.h"

static void parse_cpus(const char *text)
{
	static char listed[MAX_CPUS * sizeof("4095,")];
	struct cpu_set set, again;
	char cut[16];
	int error;

	if (cpu_set_parse(&set, text))
		return;
	cpu_set_text(&set, cut, sizeof(cut));
	error = cpu_set_parse(&again, cpu_set_text(&set, listed, sizeof(listed)));
	assert(!error && !memcmp(&set, &again, sizeof(set)));
}

void fuzz(struct span input)
{
	char *text = text_of(input);
	struct nearest nearest = { .word = text };
	struct packer measure = packer_over(NULL, 0);
	struct endpoint endpoint;
	struct moment moment;
	uint64_t value;

	parse_cpus(text);
	parse_number(text, &value);
	if (!parse_size(text, &value))
		size_text(value);
	if (!parse_duration(text, &value))
		duration_text(value);
	if (!moment_parse(&moment, text, 20000 * NS_PER_DAY + NS_PER_HOUR))
		assert(moment.last_ns - moment.first_ns < NS_PER_DAY);
	endpoint_parse(&endpoint, text);
	glob_matches(text, "sched:sched_switch");
	nearest_offer(&nearest, "sched:sched_switch");
	put_printable(&measure, text);
	free(text);
}
