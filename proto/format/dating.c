// SPDX-License-Identifier: MIT
#include "proto/format/dating.h"

#include "proto/base/text.h"

/* Clocks start at 1970, 2000 or the like, and nothing was recorded before 2020. */
#define EARLIEST_NS (1577836800 * NS_PER_S)
/* A clock that is less behind has drifted, or keeps local time. */
#define UNSET_BEHIND_NS NS_PER_DAY
/* A window that is not held up is delivered this soon after its end. */
#define PROMPT_NS (10 * NS_PER_S)

static bool is_long_before(uint64_t ns, uint64_t later_ns)
{
	return ns < later_ns && later_ns - ns > UNSET_BEHIND_NS;
}

static bool is_within(uint64_t ns, uint64_t before_ns, uint64_t last_ns)
{
	return ns <= last_ns ? last_ns - ns <= before_ns : ns - last_ns <= NS_PER_S;
}

/*
 * Whether the agent's clock still ran at the hello as it did when it read start_ns. After a reboot
 * an unset clock reads much the same again, so without the uptime only a prompt delivery counts.
 */
static bool is_same_setting(const struct date_evidence *evidence, uint64_t start_ns)
{
	const struct receipt *receipt = evidence->receipt;

	if (receipt->uptime_ns)
		return is_within(start_ns, receipt->uptime_ns + NS_PER_S, receipt->agent_ns);
	return is_within(start_ns + evidence->duration_ns, PROMPT_NS, receipt->agent_ns);
}

/* Returns false unless the collector measured the unset clock that read start_ns. */
static bool correct(const struct date_evidence *evidence, uint64_t start_ns, struct date *date)
{
	const struct receipt *receipt = evidence->receipt;

	if (!receipt || !is_long_before(receipt->agent_ns, receipt->collector_ns) ||
	    !is_same_setting(evidence, start_ns))
		return false;
	date->by = DATED_BY_COLLECTOR;
	date->wall_ns =
		start_ns - (receipt->has_offset ? (uint64_t)receipt->offset_ns
						: receipt->agent_ns - receipt->collector_ns);
	return true;
}

static bool was_unset(const struct date_evidence *evidence, uint64_t start_ns)
{
	const struct receipt *receipt = evidence->receipt;

	if (start_ns < EARLIEST_NS)
		return true;
	if (!receipt || !is_long_before(start_ns, receipt->collector_ns))
		return false;
	/* A process cannot have recorded anything before the boot. */
	if (receipt->uptime_ns)
		return is_long_before(start_ns + receipt->uptime_ns, receipt->agent_ns);
	/*
	 * The clock was unset at the hello, and so it may have been before. It was not, if it then
	 * put the boot later than the time at which this node's clock starts.
	 */
	return is_long_before(receipt->agent_ns, receipt->collector_ns) &&
	       !is_long_before(receipt->agent_ns + evidence->identity->start_ns, start_ns);
}

/* Returns false if the start and the receipt alone do not decide it. */
static bool date_by_start(struct date_evidence *evidence, struct date *date)
{
	*date = (struct date){ evidence->identity->start_wall_ns, DATED_BY_NODE };
	/* A collector's clock may be unset too. */
	if (evidence->receipt && evidence->receipt->collector_ns < EARLIEST_NS)
		evidence->receipt = NULL;
	if (correct(evidence, date->wall_ns, date))
		return true;
	return evidence->receipt && date->wall_ns >= EARLIEST_NS &&
	       !is_long_before(date->wall_ns, evidence->receipt->collector_ns);
}

struct date date_capture(struct date_evidence evidence)
{
	struct date date;

	if (date_by_start(&evidence, &date))
		return date;
	if (is_long_before(date.wall_ns, evidence.stepped_start_ns))
		date = (struct date){ evidence.stepped_start_ns, DATED_BY_STEP };
	if (correct(&evidence, date.wall_ns, &date) || !was_unset(&evidence, date.wall_ns))
		return date;
	if (evidence.receipt)
		return (struct date){ evidence.receipt->collector_ns, DATED_BY_RECEIPT };
	return (struct date){ evidence.identity->start_wall_ns, DATED_BY_NOTHING };
}

bool date_is_settled(struct date_evidence evidence)
{
	struct date date;

	return date_by_start(&evidence, &date);
}
