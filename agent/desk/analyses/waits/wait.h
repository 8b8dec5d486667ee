/* SPDX-License-Identifier: MIT */
/* A wait is a task's time off the CPU: first asleep, if it slept at all, and then runnable. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_H

#include "agent/desk/symbols/symbols.h"
#include "proto/base/text.h"
#include "proto/perf/kernel_names.h"

#define WAIT_MAX_FRAMES 64
#define HELD_BACK_NS	(50 * NS_PER_MS)

/* As in the scheduler's tracepoints, a lower priority runs first. */
#define FIRST_FAIR_PRIORITY 100
#define DEFAULT_PRIORITY    120

struct task_label {
	uint32_t tid;		   /* The kernel's own, which a PID namespace does not change. */
	char name[TASK_NAME_SIZE]; /* Empty if it is not known. */
};

enum wait_reason {
	WAIT_RUNNABLE,
	WAIT_UNINTERRUPTIBLE,
	WAIT_FILE_LOCK,
	WAIT_MUTEX,
	WAIT_SLEEP, /* For work, input or a timer, as far as can be told. */
	WAIT_STOPPED,
};

enum wait_ending {
	WAIT_ENDED,
	WAIT_OPEN_AT_END,
	WAIT_OPEN_AT_LOSS,
	WAIT_END_UNSEEN, /* It lasted until end_ns at most. */
};

enum waker_kind {
	WAKER_UNKNOWN,
	WAKER_TASK,
	WAKER_INTERRUPT,
};

/* A stretch of time in one CPU's queue. */
struct queueing {
	uint32_t cpu;
	uint64_t from_ns, until_ns;
};

/* Who ran on a CPU during a queueing. */
struct cpu_use {
	uint64_t seen_ns; /* The part of the queueing that the other members are about. */
	uint64_t idle_ns, real_time_ns;
	/* This task ran the most, counting the others of its name with it. */
	struct task_label holder;
	int32_t priority;
	uint64_t holder_ns;
	bool has_namesakes;
};

/* The file of a lock, if the filelock tracepoints were recorded. */
struct locked_file {
	uint32_t device;
	uint64_t inode;		  /* Or 0. */
	struct task_label holder; /* The last to take a lock on it, or tid 0. */
};

struct wait {
	struct task_label task;
	uint32_t sample_pid, sample_tid; /* As dump shows them. */
	bool in_kernel_thread;
	int32_t priority;
	uint32_t cpu; /* The one that it left. */
	uint64_t row; /* Of the sample that began it. */

	/* It slept from begin_ns to woken_ns, and was runnable from then to end_ns. */
	uint64_t begin_ns, woken_ns, end_ns;
	char state; /* Of its sleep, as in ps. It is 'R' if it was preempted, and 0 if unseen. */
	bool was_woken;
	bool began_earlier; /* It was asleep already at begin_ns. */
	enum wait_ending ending;

	enum waker_kind waker_kind;
	struct task_label waker;
	const char *waker_handler; /* The interrupt's function, or NULL. */

	char call[KERNEL_NAME_SIZE]; /* The system call, "page fault", or empty. */
	bool on_file_lock;
	struct locked_file file;

	struct queueing queueing; /* The longest, if it was moved between CPUs. */
	struct cpu_use use;

	/* wait_explain() fills these in. */
	enum wait_reason reason;
	const char *function; /* Where in the kernel it slept, or NULL. */
	bool on_io, on_kernel_lock;
};

struct wait_stack {
	size_t depth;
	const struct function *frames[WAIT_MAX_FRAMES]; /* Innermost first. */
};

static inline bool wait_is_open(const struct wait *wait)
{
	return wait->ending == WAIT_OPEN_AT_END || wait->ending == WAIT_OPEN_AT_LOSS;
}

static inline uint64_t wait_asleep_ns(const struct wait *wait)
{
	return wait->woken_ns - wait->begin_ns;
}

static inline uint64_t wait_runnable_ns(const struct wait *wait)
{
	return wait->end_ns - wait->woken_ns;
}

static inline uint64_t wait_duration_ns(const struct wait *wait)
{
	return wait->end_ns - wait->begin_ns;
}

/*
 * Whether its CPU idled although it could have run it. That says nothing of a woken task, which
 * may wait for a hypervisor to run the idle CPU.
 */
static inline bool wait_is_held_back(const struct wait *wait)
{
	return wait->state == 'R' && wait->use.idle_ns >= HELD_BACK_NS;
}

#endif
