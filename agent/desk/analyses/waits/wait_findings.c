// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/wait_findings.h"

#include <stdio.h>

#include "agent/desk/analyses/waits/wait_words.h"
#include "proto/base/text.h"

#define ON_LOCK_NS	    (200 * NS_PER_MS)
#define BLOCKED_NS	    (250 * NS_PER_MS)
#define FLUSHING_NS	    NS_PER_S
#define BEHIND_REAL_TIME_NS (100 * NS_PER_MS)
#define BEHIND_OTHERS_NS    (500 * NS_PER_MS)
#define NICE_TASK_NS	    (5 * NS_PER_S)

#define KERNEL_THREADS "any kernel thread" /* No task has a name this long. */

const struct finding_kind starved_task_finding = { "starved_task", "Starved task", RANK_DELAY };
const struct finding_kind blocked_task_finding = { "blocked_task", "Blocked task", RANK_DELAY };
const struct finding_kind lock_wait_finding = { "lock_wait", "Lock wait", RANK_DELAY };

bool wait_is_blocked(const struct wait *wait)
{
	return wait->reason == WAIT_UNINTERRUPTIBLE || wait->reason == WAIT_FILE_LOCK ||
	       wait->reason == WAIT_MUTEX;
}

/* One cause holds up many kernel threads, so they share a finding and leave room for others. */
static struct finding *note(struct findings *findings, const struct finding_kind *kind,
			    const struct wait *wait, const char *cause,
			    struct occurrence occurrence)
{
	char key[FINDING_KEY_SIZE];

	snprintf(key, sizeof(key), "%s\n%s",
		 wait->in_kernel_thread ? KERNEL_THREADS : wait->task.name, cause);
	occurrence.key = key;
	occurrence.task = wait->task.name;
	occurrence.tid = wait->task.tid;
	return findings_note(findings, kind, occurrence);
}

/* fsync() and its kin have asked to wait for all that is yet to be written. */
static uint64_t longest_fair_sleep(const struct wait *wait)
{
	if (wait->reason != WAIT_UNINTERRUPTIBLE)
		return ON_LOCK_NS;
	return strstr(wait->call, "sync") ? FLUSHING_NS : BLOCKED_NS;
}

void judge_sleep(struct wait_judge *judge, const struct wait *wait)
{
	struct occurrence occurrence = { .time_ns = wait->begin_ns,
					 .lost_ns = wait_asleep_ns(wait) };
	struct finding *finding;

	if (!wait_is_blocked(wait) || occurrence.lost_ns < longest_fair_sleep(wait))
		return;
	/* A short wait for a disk or a mutex, and then a long computation, is too common. */
	if (wait->ending == WAIT_END_UNSEEN && wait->reason != WAIT_FILE_LOCK)
		return;
	finding = note(judge->findings,
		       wait->reason == WAIT_UNINTERRUPTIBLE ? &blocked_task_finding
							    : &lock_wait_finding,
		       wait, wait->call, occurrence);
	if (finding)
		describe_sleep(wait, finding->text);
}

static uint64_t longest_fair_queueing(const struct wait *wait)
{
	const struct cpu_use *use = &wait->use;

	if (wait_is_held_back(wait))
		return HELD_BACK_NS;
	if (use->real_time_ns > use->seen_ns / 2 || wait->priority < FIRST_FAIR_PRIORITY)
		return BEHIND_REAL_TIME_NS;
	return wait->priority > DEFAULT_PRIORITY ? NICE_TASK_NS : BEHIND_OTHERS_NS;
}

void judge_queueing(struct wait_judge *judge, const struct wait *wait)
{
	const struct cpu_use *use = &wait->use;
	struct occurrence occurrence = { .time_ns = wait->woken_ns,
					 .lost_ns = wait_runnable_ns(wait) };
	bool has_one_holder = use->holder_ns > use->seen_ns / 2 && !wait_is_held_back(wait);
	struct finding *finding;

	if (occurrence.lost_ns < longest_fair_queueing(wait))
		return;
	if (wait->in_kernel_thread && wait->end_ns > judge->kernel_until_ns) {
		judge->kernel_lost_ns += wait->end_ns - MAX(wait->woken_ns, judge->kernel_until_ns);
		judge->kernel_until_ns = wait->end_ns;
	}
	finding = note(judge->findings, &starved_task_finding, wait,
		       has_one_holder ? use->holder.name : "", occurrence);
	if (finding)
		describe_queueing(wait, finding->text);
}

/* Kernel threads wait side by side, and that time counts once, or they would outrank any victim. */
void judge_finish(struct wait_judge *judge)
{
	struct finding_list *list = findings_of(judge->findings, &starved_task_finding);

	for (struct finding *each = list->kept; each < list->kept + list->kept_count; each++)
		if (starts_with(each->key, KERNEL_THREADS))
			each->lost_ns =
				MIN(each->lost_ns, MAX(judge->kernel_lost_ns, each->worst_ns));
}
