/* SPDX-License-Identifier: MIT */
/* The part of a capture that a reader shows, and how it is to read the tracer's clock. */
#ifndef AUXTAP_AGENT_DESK_BASE_SELECTION_H
#define AUXTAP_AGENT_DESK_BASE_SELECTION_H

#include "agent/base/message.h"
#include "proto/base/cpu_set.h"
#include "proto/bus/pmbus.h"
#include "proto/pcie/ptt_clock.h"
#include "proto/pcie/tlp.h"

#define REQUESTER_IDS ((size_t)UINT16_MAX + 1)

/* A range includes both its ends. A range that was not given includes every value. */
struct range {
	bool given;
	uint64_t first, last;
};

struct name_list {
	const char **items;
	size_t count;
};

#define MOST_CHOSEN_TASKS 256
#define CHOSEN_TASK_SIZE  64
#define UNKNOWN_ID	  UINT32_MAX /* For a process, a thread or a CPU. */

struct chosen_task {
	char word[CHOSEN_TASK_SIZE]; /* A thread's name, a glob of names, or a number. */
	uint32_t id;		     /* The number, of a process or a thread, or UNKNOWN_ID. */
};

#define MOST_NAMED_PMBUS 256

struct named_pmbus {
	uint32_t bus;
	uint16_t address;
	enum pmbus_format format;
};

/* Only reading the whole capture shows whether it has the chosen tasks and CPUs. */
struct selection_matches {
	bool tasks[MOST_CHOSEN_TASKS];
	bool cpus;
};

/* All zeros selects everything. Gaps and notes are shown whatever it says. */
struct selection {
	/* If any of these is set, only TLPs are selected. */
	bool by_requester, by_type;
	uint8_t requesters[REQUESTER_IDS / 8];
	bool codes[TLP_CODES];
	struct range tags;

	/* These are globs of event names. If there are any, no TLP is selected. */
	struct name_list events;
	/* TLPs and log lines have no task and no CPU, so either of these leaves them out. */
	struct chosen_task tasks[MOST_CHOSEN_TASKS];
	size_t task_count;
	bool by_cpu;
	struct cpu_set cpus;
	struct selection_matches *matches; /* It must be set if either of them is. */
	/* This applies to the bytes that a TLP addresses, and to a sample's data address. */
	struct range address;
	/* These number the TLPs from 0, and apply only to a capture with a PCIe trace. */
	struct range entries;
	/* These number the samples and log lines from 0, and apply only to other captures. */
	struct range rows;
	struct range ticks; /* For TLPs. */
	/*
	 * This is for samples and log lines. It counts from the capture's start or, if that is not
	 * known, from its first sample.
	 */
	struct range time_ns;

	struct named_pmbus pmbus[MOST_NAMED_PMBUS];
	size_t pmbus_count;
	const char *symfs; /* A copy of the traced machine's files, or NULL. */
	double tick_ns;	   /* 0 if it is not known. */
	enum ptt_clock_kind clock;
	char text[256]; /* This holds the selecting options as text, for a report to show. */
};

static inline bool range_holds(struct range range, uint64_t value)
{
	return !range.given || (value >= range.first && value <= range.last);
}

static inline bool selection_knows_tick(const struct selection *selection)
{
	return selection->tick_ns > 0;
}

static inline bool selection_has_tlps(const struct selection *selection)
{
	return !selection->events.count && !selection->task_count && !selection->by_cpu;
}

/* Whether any sample or log line can be selected. */
static inline bool selection_has_events(const struct selection *selection)
{
	return !selection->by_requester && !selection->by_type && !selection->tags.given &&
	       !selection->entries.given && (selection->time_ns.given || !selection->ticks.given);
}

/* A tracepoint's system may be left out of the glob. */
bool event_name_matches(const char *glob, const char *name);
/*
 * Whether the event with this name, such as "sched:sched_switch", is selected. It matches globs, so
 * call it once for each event and not for each sample.
 */
bool selection_has_event(const struct selection *selection, const char *name);

/* The name may be NULL and any number UNKNOWN_ID. Both functions note what has matched. */
bool selection_has_task(const struct selection *selection, const char *name, uint32_t pid,
			uint32_t tid);
bool selection_has_cpu(const struct selection *selection, uint32_t cpu);
/*
 * Call it once the capture is read, before the output is committed. It refuses a task or CPUs that
 * nothing has matched, because the empty result would look like an all-clear.
 */
enum status selection_check_matches(const struct selection *selection);

bool selection_has_tlp(const struct selection *selection, const struct tlp *tlp, uint64_t entry,
		       uint64_t ticks);

#endif
