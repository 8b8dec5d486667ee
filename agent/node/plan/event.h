/* SPDX-License-Identifier: MIT */
/* A plan is the list of perf events that a capture will open. It is worked out from sysfs alone. */
#ifndef AUXTAP_AGENT_NODE_PLAN_EVENT_H
#define AUXTAP_AGENT_NODE_PLAN_EVENT_H

#include "agent/base/board_rows.h"
#include "agent/base/message.h"
#include "agent/node/plan/sample_settings.h"
#include "agent/node/plan/source_row.h"
#include "platform/perf/perf_event.h"
#include "proto/base/cpu_set.h"
#include "proto/perf/event_syntax.h"
#include "proto/perf/live_record.h"

#define PLAN_MAX_EVENTS	       4096
#define PLAN_MAX_TUNES	       32
#define PLAN_MAX_COUNTER_LISTS 256
#define MAX_PRECISION	       3
#define PMU_NAME_SIZE	       128

#define EXCLUDE_LEVELS (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV)
#define EXCLUDE_SIDES  (ATTR_EXCLUDE_HOST | ATTR_EXCLUDE_GUEST)

/* The names of one -G. An empty one leaves its event to every task. */
struct cgroup_list {
	size_t count;
	const char *names[];
};

/* One -e, with the options that follow it. */
struct event_request {
	const char *text;
	const char *filter; /* NULL for none. */
	bool optional;	    /* What this machine lacks of it is left out. */
	bool excludes_auxtap;
	const struct cgroup_list *cgroups; /* NULL for none. */
};

enum scope {
	SCOPE_CPUS,    /* Everything that runs on the CPUs. */
	SCOPE_COMMAND, /* A command and its children, from its exec. */
	SCOPE_TASKS,   /* Processes that are running, and their later children. */
};

struct counter_settings {
	const char *texts[PLAN_MAX_COUNTER_LISTS]; /* Of each --counter. */
	size_t count;
	uint64_t interval_ns;
};

/* What the user asked for. Zero leaves a choice to auxtap. */
struct plan_settings {
	struct event_request *requests;
	size_t request_count;
	uint32_t presets; /* A bit for each row of BOARD_PRESETS. */
	enum scope scope;
	bool all_cpus, cpus_given, per_thread;
	struct cpu_set cpus;
	int *pids; /* For SCOPE_COMMAND, the child's once it has been forked. */
	size_t pid_count;
	int *tids; /* If there are any, only these threads of those processes are traced. */
	size_t tid_count;
	const char *user_name; /* If set, the processes are all those of uid. */
	uint32_t uid;
	const struct cgroup_list *cgroups; /* Of a -G before any -e, which is for all events. */
	bool has_cgroups;		   /* There is a -G, here or in a request. */
	bool no_inherit, all_user, all_kernel;
	uint64_t delay_ns;
	uint64_t period, frequency;
	bool memory, with_data, with_weight, with_transaction, with_raw;
	uint64_t min_latency; /* Of the loads that --mem samples, in cycles. */
	uint64_t ring_bytes, buffer_bytes, aux_bytes;
	struct sample_settings samples;
	struct counter_settings counters;
	uint64_t flush_ns;
	bool flight;
	bool on_demand; /* The events that -e names are off until a trigger fires. */
	struct trigger *triggers;
	struct device *devices;
	const char *tunes[PLAN_MAX_TUNES]; /* "KNOB=VALUE" */
	size_t tune_count;
};

struct event {
	struct event *next;
	struct event *leader; /* Itself, unless it follows another in a group. */
	size_t number;	      /* Its place in the plan. */
	/*
	 * The events that one name gave on several core PMUs share this number. Otherwise it is 0.
	 */
	size_t siblings;
	const struct pmu_row *row;
	const struct event_request *request; /* The -e that named it, or NULL. */
	const struct trigger *trigger;	     /* The first trigger that watches it, or NULL. */
	bool fires_trigger;		     /* Each of its hits fires one. */
	bool by_default; /* auxtap chose it to sample the CPUs, and may choose another. */
	bool by_preset;	 /* A preset asked for it, and no -e did. */
	bool is_rare;	 /* A small buffer will do. */
	bool on_demand;	 /* It is off between flight windows, or until the delay has passed. */
	/*
	 * Events with the same owner share buffers that no others write to. NULL for the common
	 * ones.
	 */
	const void *buffer_owner;
	/*
	 * If not 0, a record wakes the agent at once, and its buffer is then left alone this long.
	 */
	uint64_t nap_ns;
	bool is_polled; /* Its hits cannot wake the agent, which looks for them on a timer. */
	char name[EVENT_TEXT_SIZE]; /* As perf will show it. */
	char pmu[PMU_NAME_SIZE];    /* Its folder in sysfs. */
	char alias[64];		    /* Its name in that folder's events, or empty. */
	uint32_t pmu_type;
	uint64_t pmu_inode;		  /* Of a tracer's folder, once the capture runs. */
	bool removed;			  /* That folder has gone since. */
	char tracepoint[EVENT_TEXT_SIZE]; /* "system:event", or empty. */
	/*
	 * A probe's function or file, on the heap. config1 points to it while the event is opened.
	 */
	char *probe_target;
	struct perf_attr attr;
	struct cpu_set cpus;
	const char *cgroup; /* NULL unless it is kept to one. */
	int cgroup_fd;
	const char *filter;
	char *made_filter;     /* The same, if it is on the heap. */
	bool filter_by_device; /* --device alone made it. */
	uint64_t flush_ns;     /* How often to stop a tracer that delivers only then, or 0. */
	size_t aux_bytes;      /* For each of its buffers; 0 unless its row has AUX rules. */
	bool cpu_wide;	       /* It ignores tasks, whatever the scope. */
	/* It is opened for whole CPUs, and the hits of tasks that are not traced are dropped. */
	bool sifted;
	/* The instruction pointer of its samples is never in user space. */
	bool fires_in_kernel;
	bool levels_chosen;    /* Nothing may change its choice of user, kernel and hypervisor. */
	bool levels_by_option; /* --all-user or --all-kernel made that choice. */
	bool period_chosen;    /* By a term, -c or -F. */
	bool best_precision;   /* The P modifier. */
};

struct plan {
	const struct plan_settings *settings;
	struct event *events, *last;
	size_t count;
	struct cpu_set cpus;	/* Online, and within -C. */
	struct event *sideband; /* Reports tasks and maps. NULL if no event needs them. */
	bool per_thread;      /* Each thread has buffers of its own, and no later one is traced. */
	size_t buffer_bytes;  /* Of each data ring that takes samples. */
	uint32_t stack_bytes; /* The most that one sample copies of the user's stack. */
	bool wants_branches;
	bool wants_symbols; /* A preset would have the kernel's, if this user may read them. */
	bool lacks_event;   /* The last lookup failed because this machine has no such event. */
	bool adds_extras;   /* The lookup is for tracepoints that nobody asked for. */
	bool names_apart;   /* A flight recorder keeps the sideband's records out of its ring. */
	/* The sources that were asked for by name. A plan may have these and no event. */
	struct source_choice sources;
	struct plan *counters; /* The events of --counter, or NULL. */
	/* Known once the events are open. */
	struct time_conversion time_conversion;
	uint64_t locked_bytes; /* Of all kernel buffers. */
};

/* The threads of -t, or else the processes. */
static inline const int *traced_tasks(const struct plan_settings *settings, size_t *count)
{
	*count = settings->tid_count ? settings->tid_count : settings->pid_count;
	return settings->tid_count ? settings->tids : settings->pids;
}

/* Returns the pointer that the next event to be added will be stored in. */
static inline struct event **plan_end(struct plan *plan)
{
	return plan->last ? &plan->last->next : &plan->events;
}

#define for_each_event(each, plan) \
	for (struct event *each = (plan)->events; (each); (each) = (each)->next)

/* perf needs the maps of data too, in order to name data addresses and to find unwinding tables. */
static inline bool wants_data_maps(const struct plan *plan)
{
	return plan->settings->with_data || plan->stack_bytes;
}

/* Whether the event is opened for each traced thread, and not once for each CPU. */
static inline bool event_follows_tasks(const struct plan *plan, const struct event *event)
{
	return plan->settings->scope != SCOPE_CPUS && !event->cpu_wide && !event->sifted;
}

/* Whether its samples are of tasks, whose names and code a reader will need. */
static inline bool event_shows_tasks(const struct event *event)
{
	return !event->cpu_wide || event->by_preset;
}

/* The AUX event whose buffers take this one's records, or NULL for the buffers that all share. */
static inline struct event *event_tracer(const struct event *event)
{
	return BOARD_HAS_TRACERS && event->leader->aux_bytes ? event->leader : NULL;
}

/* For advice: what the user typed to keep the event to some privilege levels. */
static inline const char *event_levels_origin(const struct event *event)
{
	if (!BOARD_HAS_SCOPE_OPTIONS || !event->levels_by_option)
		return "the modifiers";
	return event->attr.flags & ATTR_EXCLUDE_KERNEL ? "--all-user" : "--all-kernel";
}

/* Whether the term aux-output sends its samples into the trace of its group's leader. */
static inline bool event_writes_to_aux(const struct event *event)
{
	return BOARD_HAS_SERVER_PMUS && event->attr.flags & ATTR_AUX_OUTPUT;
}

static inline uint64_t event_precision(const struct event *event)
{
	return (event->attr.flags & ATTR_PRECISE_IP) >> ATTR_PRECISE_SHIFT;
}

static inline void event_set_precision(struct event *event, uint64_t precision)
{
	event->attr.flags = (event->attr.flags & ~ATTR_PRECISE_IP) | precision
									     << ATTR_PRECISE_SHIFT;
}

/* Appends an event of a PMU to the plan, with the attr that all rows start from. */
enum status event_add(struct plan *plan, const struct pmu_row *row, const char *pmu,
		      uint32_t pmu_type, const char *name, struct event **added);
/* The same for a PMU in sysfs, whose type and CPUs it reads. */
enum status event_add_on_pmu(struct plan *plan, const struct pmu_row *row, const char *pmu,
			     const char *name, struct event **added);
/* Applies the row's defaults, the user's settings, the spec's terms and its modifiers. */
enum status event_configure(struct plan *plan, struct event *event, const struct event_spec *spec);
/* The last two in one. */
enum status event_add_from_sysfs(struct plan *plan, const struct pmu_row *row, const char *pmu,
				 const char *name, const struct event_spec *spec);

bool event_first_of_its_pmu(const struct event *list, const struct event *event);
/* Frees an event and those after it. */
void events_free(struct event *list);

/* Takes over a filter from the heap. NULL means that memory ran out. */
enum status event_take_filter(struct event *event, char *filter);

/* Undoes -c and -F, for a tracepoint whose hits are of no use unless all are there. */
void event_take_every_hit(struct event *event);

/* Has each hit wake the agent, or where that is unsafe, has the agent poll for hits. */
void event_notice_hits_soon(struct event *event);

/* Samples at a frequency, unless a period has been chosen. */
void event_sample_by_default(struct event *event);

#endif
