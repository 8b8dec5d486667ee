/* SPDX-License-Identifier: MIT */
/*
 * The PMU table. A row holds all that is special about one family of PMUs, in one file, and a
 * board's BOARD_PMUS lists the rows that it carries. Any function of a row may be NULL.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_PMU_H
#define AUXTAP_AGENT_NODE_PLAN_PMU_H

#include "agent/node/plan/event.h"
#include "agent/store/description.h"
#include "proto/base/text.h"

/* How to keep a PMU's AUX area flowing. */
struct aux_rules {
	uint32_t trace_kind;
	size_t min_bytes, default_bytes;
	/*
	 * A power of two, or 0. The driver fills this much whenever any space is free, so space is
	 * freed in such blocks.
	 */
	size_t block_bytes;
	uint32_t wakes_per_area;   /* 0 for the kernel's two. */
	bool needs_switches;	   /* perf names the threads in a CPU's trace by SWITCH records. */
	bool restart_by_reopening; /* It cannot safely be enabled a second time. */
	bool takes_period;	   /* -c applies. */
	bool one_per_pmu;	   /* A PMU makes one trace, and not one for each CPU. */
	/* The driver's only sign of a failed start is an empty commit with the flag TRUNCATED. */
	bool truncates_failed_start;
	/* What the driver means by the flag COLLISION or PARTIAL alone, and what helps. */
	const char *omission;
	/* Turns the user's filter into the kernel's. NULL if the PMU takes none. */
	enum status (*resolve_filter)(const struct plan *plan, struct event *event);
	/* Called with the size of each commit, for a driver whose faults show in it. */
	void (*saw_commit)(const struct event *event, uint64_t bytes);
};

/* The step at which the kernel refused an event. */
enum open_step {
	STEP_OPEN,
	STEP_MAP_DATA,
	STEP_MAP_AUX,
	STEP_JOIN,
	STEP_FILTER,
	STEP_START,
};

#define MEMORY_EVENTS_SIZE   (4 * PMU_NAME_SIZE)
#define DEFAULT_LOAD_LATENCY 30 /* In cycles, as in perf mem. */

struct pmu_row {
	const char *name;
	/*
	 * The event that the list command tries. If it is NULL, that tries PMU// on each PMU of the
	 * row.
	 */
	const char *example;
	/* What list calls instead, where to try an event would patch someone's code. */
	enum status (*check)(const char *pmu);
	const struct aux_rules *aux; /* NULL for a PMU that writes only samples. */
	const struct knob *knobs;    /* NULL for a PMU with none. */
	bool splits_groups;	     /* A group cannot hold events of two of its PMUs. */
	bool has_branches;	     /* Its samples can hold the CPU's branch records. */

	/* Whether a PMU in sysfs is of this family. -e with the row's name means all that are. */
	bool (*owns)(const char *pmu);
	/* For a tracer of devices: whether this one of its PMUs can trace the device. */
	bool (*sees)(const char *pmu, const struct device *device);
	/* Says why this machine has none of them. */
	void (*explain_absence)(void);

	/* What to record if the user names nothing, or NULL to leave that to a later row. */
	const char *(*default_event)(void);
	/*
	 * For an event with a name of its own: adds its events and returns true, or returns false.
	 */
	bool (*add_named)(struct plan *plan, const struct event_spec *spec, enum status *status);
	/* Offers those names, for a misspelt one. */
	void (*offer_names)(struct nearest *nearest);

	/* Fills the empty text with the -e for --mem on one PMU. min_latency is 0 by default. */
	void (*memory_events)(const char *pmu, uint64_t min_latency, char text[MEMORY_EVENTS_SIZE]);
	/*
	 * The kernel passes some precise core events on to another PMU, such as IBS. If it passes
	 * this one to this row, fits the event to the row's rules and returns the highest
	 * precision. Otherwise returns 0.
	 */
	uint64_t (*take_precise_event)(struct event *event);

	/* In this order, for each event. apply_term returns whether the term was its to handle. */
	void (*set_defaults)(const struct plan *plan, struct event *event);
	bool (*apply_term)(struct event *event, const struct event_term *term, enum status *status);
	enum status (*complete)(struct plan *plan, struct event *event,
				const struct event_spec *spec);

	/*
	 * tune applies --tune to an open event's PMU, and describes its knobs. untune undoes all of
	 * that.
	 */
	enum status (*tune)(const struct plan *plan, const struct event *event,
			    struct description *description);
	enum status (*untune)(void);

	/* Fits its events to the running kernel, by trial opens. It may remove some. */
	void (*probe)(struct plan *plan);
	/*
	 * Says what a refusal means for this PMU and returns true, or leaves it to the general
	 * rules.
	 */
	bool (*explain)(const struct event *event, enum open_step step, int error);
	/* Adds what perf needs to read the row's events. Called once, with the first of them. */
	enum status (*describe)(const struct plan *plan, const struct event *first,
				struct description *description);
};

/* Ends in NULL. */
extern const struct pmu_row *const pmu_rows[];

#define for_each_row(row) \
	for (const struct pmu_row *const *at_ = pmu_rows, *row = *at_; (row); (row) = *++at_)

/* The row that owns a PMU in sysfs, or NULL. */
const struct pmu_row *pmu_row_of(const char *pmu);

/* The CPUs that a PMU covers. Returns -ENOENT if it does not say, which means all. */
int pmu_cpus(const char *pmu, struct cpu_set *cpus);
bool pmu_meets_cpus(const char *pmu, const struct cpu_set *cpus);

/* Walks the PMUs in sysfs by name. Start with an empty pmu; returns false after the last. */
bool pmu_next(char pmu[PMU_NAME_SIZE]);

/* Adds an AUXTRACE_INFO record with these words to the description. */
void describe_auxtrace_info(struct description *description, uint32_t trace_kind,
			    struct span words);

#endif
