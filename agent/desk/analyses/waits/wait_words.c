// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/wait_words.h"

#include <inttypes.h>

#include "agent/base/message.h"
#include "agent/desk/analyses/waits/wait_cause.h"
#include "agent/desk/base/wording.h"
#include "agent/desk/decode/event_item.h"
#include "proto/base/text.h"

const char *wait_reason_words(enum wait_reason reason)
{
	static const char *const words[] = {
		[WAIT_RUNNABLE] = "runnable",	[WAIT_UNINTERRUPTIBLE] = "uninterruptible sleep",
		[WAIT_FILE_LOCK] = "file lock", [WAIT_MUTEX] = "mutex",
		[WAIT_SLEEP] = "sleep",		[WAIT_STOPPED] = "stopped",
	};

	return words[reason];
}

#define add(text, ...) text_append(text, FINDING_TEXT_SIZE, __VA_ARGS__)

static void add_task(char *text, const struct task_label *task)
{
	if (task->name[0])
		add(text, "%s (%" PRIu32 ")", task->name, task->tid);
	else
		add(text, "task %" PRIu32, task->tid);
}

static void add_duration(char *text, uint64_t ns, enum wait_ending ending)
{
	if (ending != WAIT_ENDED)
		add(text, ending == WAIT_END_UNSEEN ? "up to " : "at least ");
	add(text, "%s", duration_text(ns).text);
}

static void add_ending(char *text, const struct wait *wait)
{
	if (wait->ending == WAIT_END_UNSEEN)
		add(text, "; no wakeup was recorded, so it may have run for some of that time");
	else if (wait_is_open(wait))
		add(text, ", and was still waiting %s",
		    wait->ending == WAIT_OPEN_AT_END ? "when the capture ended" : "at a gap");
}

static void add_file(char *text, const struct wait *wait)
{
	const struct locked_file *file = &wait->file;
	char device[DEVICE_NAME_SIZE];

	if (!file->inode)
		return;
	*spell_dev_t(device, file->device) = '\0';
	add(text, " on inode %" PRIu64 " of %s", file->inode, device);
	if (file->holder.tid && file->holder.tid != wait->task.tid &&
	    file->holder.tid != wait->waker.tid) {
		add(text, ", last taken by ");
		add_task(text, &file->holder);
	}
}

static void add_place(char *text, const struct wait *wait)
{
	bool is_lock = wait->reason == WAIT_FILE_LOCK || wait->reason == WAIT_MUTEX;

	if (!strcmp(wait->call, PAGE_FAULT_CALL))
		add(text, " in a " PAGE_FAULT_CALL);
	else if (wait->call[0])
		add(text, " in %s()", wait->call);
	if (wait->function && !is_lock)
		add(text, " at %s", wait->function);
}

static void add_waker(char *text, const struct wait *wait)
{
	if (wait->waker_kind == WAKER_UNKNOWN)
		return;
	add(text, ", until ");
	if (wait->waker_kind == WAKER_TASK)
		add_task(text, &wait->waker);
	else if (wait->waker_handler)
		add(text, "an interrupt (%s)", wait->waker_handler);
	else
		add(text, "an interrupt");
	add(text, " woke it");
}

void describe_sleep(const struct wait *wait, char text[FINDING_TEXT_SIZE])
{
	static const char *const verbs[] = {
		[WAIT_UNINTERRUPTIBLE] = "was in uninterruptible sleep for",
		[WAIT_FILE_LOCK] = "waited",
		[WAIT_MUTEX] = "waited",
		[WAIT_SLEEP] = "slept for",
		[WAIT_STOPPED] = "was stopped for",
	};

	text[0] = '\0';
	add_task(text, &wait->task);
	add(text, " %s ", verbs[wait->reason]);
	add(text, "%s", wait->began_earlier ? "at least " : "");
	add_duration(text, wait_asleep_ns(wait), wait->was_woken ? WAIT_ENDED : wait->ending);
	add_place(text, wait);
	if (wait->reason == WAIT_FILE_LOCK || wait->reason == WAIT_MUTEX)
		add(text, " for a %s", wait_reason_words(wait->reason));
	else if (wait->on_io || wait->on_kernel_lock)
		add(text, ", waiting for %s", wait->on_io ? "I/O" : "a kernel lock");
	if (wait->reason == WAIT_FILE_LOCK)
		add_file(text, wait);
	add_waker(text, wait);
	if (!wait->was_woken)
		add_ending(text, wait);
}

static void add_holder(char *text, const struct cpu_use *use)
{
	if (use->priority < 0)
		add(text, "deadline task ");
	else if (use->priority < FIRST_FAIR_PRIORITY)
		add(text, "real-time task ");
	add_task(text, &use->holder);
	if (use->has_namesakes)
		add(text, " and others of its name");
	/* The kernel counts down from 98 where sched_setscheduler() counts up from 1. */
	if (use->priority >= 0 && use->priority < FIRST_FAIR_PRIORITY)
		add(text, ", of priority %d,", FIRST_FAIR_PRIORITY - 1 - use->priority);
}

static void add_queueing(char *text, const struct wait *wait)
{
	const struct cpu_use *use = &wait->use;
	uint64_t runnable_ns = wait_runnable_ns(wait);
	bool is_idle = use->idle_ns > use->holder_ns || wait_is_held_back(wait);
	uint64_t share_ns = is_idle ? use->idle_ns : use->holder_ns;

	add(text, "was runnable but not running for ");
	add_duration(text, runnable_ns, wait->ending);
	if (use->seen_ns) {
		add(text, ", while ");
		if (!is_idle)
			add_holder(text, use);
		add(text, is_idle ? "CPU %" PRIu32 " was idle" : " had CPU %" PRIu32,
		    wait->queueing.cpu);
		add(text, " for %.0f%% of ", (double)share_ns * PERCENT / (double)use->seen_ns);
		if (use->seen_ns < runnable_ns - runnable_ns / PERCENT)
			add(text, "the %s that could be checked", duration_text(use->seen_ns).text);
		else
			add(text, "that time");
		if (wait_is_held_back(wait))
			add(text, ", as under a cgroup's CPU limit");
		else if (!is_idle && use->priority > wait->priority && share_ns >= HELD_BACK_NS)
			add(text, ", although its priority is lower");
	}
	add_ending(text, wait);
}

void describe_queueing(const struct wait *wait, char text[FINDING_TEXT_SIZE])
{
	text[0] = '\0';
	add_task(text, &wait->task);
	add(text, " ");
	add_queueing(text, wait);
}

void describe_wait(const struct wait *wait, char text[FINDING_TEXT_SIZE])
{
	if (wait->reason == WAIT_RUNNABLE) {
		describe_queueing(wait, text);
		return;
	}
	describe_sleep(wait, text);
	if (wait_runnable_ns(wait) >= NS_PER_MS) {
		add(text, "; then it ");
		add_queueing(text, wait);
	}
}
