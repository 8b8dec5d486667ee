// SPDX-License-Identifier: MIT
/*
 * Fires when a thread has hit START, and within a time neither hits END nor exits.
 *
 * Hits arrive out of order, from several buffers on each CPU. So each thread's entry keeps only the
 * time of its latest START and of its latest END, and is judged after a drain, when all hits up to
 * some moment are in. Only START wakes the agent. END has other buffers, which wake it when they
 * are half full, so that a flood is drained in time even while START's are left alone.
 *
 * A busy machine may run the agent only when a slow call has ended, and later ones have followed.
 * So an entry also keeps one watched START and the first hit after it, until those are judged.
 */
#include <inttypes.h>
#include <stdio.h>

#include "agent/node/plan/trigger_events.h"
#include "platform/base/clock.h"

#define MAX_THREADS    2048
#define MAX_LIMIT_NS   NS_PER_DAY
#define NAPS_PER_LIMIT 4
#define MAX_NAP_NS     NS_PER_S

struct thread_hits {
	uint32_t tid;
	uint64_t first_ns; /* Its earliest hit. */
	uint64_t start_ns, end_ns;
	uint64_t watched_ns; /* A START, or 0. */
	uint64_t next_ns;    /* The first hit after that one, or CLOCK_NEVER. */
};

struct slow {
	struct trigger_events start, end, exit;
	uint64_t limit_ns;
	uint64_t unsure_until_ns; /* The END of a START up to this time may have been lost. */
	bool said_crowded, said_lost;
	char reason[EVENT_TEXT_SIZE * 2];
	size_t count;
	struct thread_hits threads[MAX_THREADS]; /* In order of tid. */
};

/* Finds the ".." between the events, which is not one in the path of a uprobe's file. */
static const char *find_dots(const char *text)
{
	const char *dots = strstr(text, "..");

	while (dots && dots[2] == '/')
		dots = strstr(dots + 2, "..");
	return dots;
}

/* The plan merges equal tracepoints, but not equal probes. */
static bool are_same(const struct trigger_events *a, const struct trigger_events *b)
{
	return a->first == b->first || (!strcmp(a->name, b->name) && !a->filter && !b->filter);
}

static enum status parse(struct trigger *trigger, const char *rest)
{
	struct slow *slow = trigger->state;
	const char *dots = find_dots(rest), *comma = strrchr(rest, ',');
	const char *end = dots ? dots + strlen("..") + strspn(dots + strlen(".."), " ") : NULL;
	enum status status;

	if (!dots || !comma || comma < end ||
	    parse_duration(comma + 1 + strspn(comma + 1, " "), &slow->limit_ns) ||
	    slow->limit_ns < NS_PER_MS || slow->limit_ns > MAX_LIMIT_NS)
		return misuse(
			"--trigger: got \"%s\", expected two events and a time from 1 ms to 1 d, as in slow:i2c:i2c_write..i2c:i2c_result,100ms",
			trigger->text);
	status = trigger_events_parse(&slow->start, trigger, rest, (size_t)(dots - rest));
	return status ? status
		      : trigger_events_parse(&slow->end, trigger, end, (size_t)(comma - end));
}

static enum status plan_events(struct trigger *trigger, struct plan *plan)
{
	struct slow *slow = trigger->state;
	enum status status;

	slow->start.nap_ns = MIN(slow->limit_ns / NAPS_PER_LIMIT, MAX_NAP_NS);
	/* A thread may move to any CPU before it ends. */
	slow->end.on_all_cpus = true;
	slow->exit = (struct trigger_events){ .name = "sched:sched_process_exit",
					      .on_all_cpus = true,
					      .shares = &slow->end };
	status = trigger_events_plan(&slow->start, trigger, plan);
	status = status ? status : trigger_events_plan(&slow->end, trigger, plan);
	if (!status && are_same(&slow->start, &slow->end))
		return misuse(
			"--trigger %s starts and ends at the same hits; silence: waits for the next one",
			trigger->text);
	return status ? status : trigger_events_plan(&slow->exit, trigger, plan);
}

/* Returns the thread's entry, which it makes if need be, or NULL if there is no room. */
static struct thread_hits *entry_of(struct slow *slow, uint32_t tid)
{
	size_t low = 0, high = slow->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (slow->threads[middle].tid < tid)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < slow->count && slow->threads[low].tid == tid)
		return &slow->threads[low];
	if (slow->count == MAX_THREADS)
		return NULL;
	memmove(&slow->threads[low + 1], &slow->threads[low],
		(slow->count++ - low) * sizeof(*slow->threads));
	slow->threads[low] = (struct thread_hits){ .tid = tid, .first_ns = CLOCK_NEVER };
	return &slow->threads[low];
}

static void watch(struct thread_hits *thread, uint64_t start_ns)
{
	thread->watched_ns = start_ns;
	thread->next_ns = CLOCK_NEVER;
}

static bool may_be_slow(const struct slow *slow, const struct thread_hits *thread)
{
	return thread->watched_ns > slow->unsure_until_ns &&
	       thread->next_ns > thread->watched_ns + slow->limit_ns;
}

/* The hit that follows this time, or 0 if too little is kept to know. */
static uint64_t hit_after(const struct thread_hits *thread, uint64_t time_ns)
{
	if (time_ns > MAX(thread->start_ns, thread->end_ns))
		return CLOCK_NEVER;
	if (time_ns < thread->first_ns)
		return thread->first_ns;
	return thread->watched_ns && time_ns > thread->watched_ns && time_ns < thread->next_ns
		       ? thread->next_ns
		       : 0;
}

static void add_hit(const struct slow *slow, struct thread_hits *thread, uint64_t time_ns,
		    bool ends)
{
	uint64_t next_ns = hit_after(thread, time_ns);

	if (time_ns > thread->watched_ns || (ends && time_ns == thread->watched_ns))
		thread->next_ns = MIN(thread->next_ns, time_ns);
	/* The latest START may give way to one from another CPU, since check() returns to it. */
	if (!ends && next_ns > time_ns + slow->limit_ns &&
	    (!may_be_slow(slow, thread) || thread->next_ns == CLOCK_NEVER)) {
		thread->watched_ns = time_ns;
		thread->next_ns = next_ns;
	}
	thread->first_ns = MIN(thread->first_ns, time_ns);
	if (ends)
		thread->end_ns = MAX(thread->end_ns, time_ns);
	else
		thread->start_ns = MAX(thread->start_ns, time_ns);
}

static void see_loss(struct trigger *trigger, const struct hit *hit)
{
	struct slow *slow = trigger->state;
	uint64_t until_ns = MAX(trigger_events_lost_until(&slow->end, hit),
				trigger_events_lost_until(&slow->exit, hit));

	slow->unsure_until_ns = MAX(slow->unsure_until_ns, until_ns);
	if (slow->said_lost || !(until_ns || trigger_events_lost_until(&slow->start, hit)))
		return;
	slow->said_lost = true;
	say("%s has filled a kernel buffer, and may miss a slow thread", trigger->text);
	hint("filter its events with \"if\", or raise --buffer-size");
}

static bool see_hit(struct trigger *trigger, const struct hit *hit)
{
	struct slow *slow = trigger->state;
	bool ends = trigger_events_have(&slow->end, hit) || trigger_events_have(&slow->exit, hit);
	struct thread_hits *thread;

	see_loss(trigger, hit);
	/*
	 * The idle tasks all have id 0, and so has every task outside our PID namespace. If our own
	 * threads counted, a slow write of one window would fire the next.
	 */
	if (!hit->tid || hit->is_ours || (!ends && !trigger_events_have(&slow->start, hit)))
		return false;
	thread = entry_of(slow, hit->tid);
	if (thread)
		add_hit(slow, thread, hit->time_ns, ends);
	else if (ends)
		slow->unsure_until_ns = MAX(slow->unsure_until_ns, hit->time_ns);
	if (!thread && !slow->said_crowded)
		say("%s watches at most %d threads at a time, and may miss a slow one",
		    trigger->text, MAX_THREADS);
	slow->said_crowded |= !thread;
	return false;
}

static void check(struct trigger *trigger, uint64_t drained_ns)
{
	struct slow *slow = trigger->state;
	size_t kept = 0;

	trigger->due_ns = CLOCK_NEVER;
	for (size_t i = 0; i < slow->count; i++) {
		struct thread_hits thread = slow->threads[i];
		uint64_t due_ns;

		if (!may_be_slow(slow, &thread))
			watch(&thread, thread.start_ns > thread.end_ns ? thread.start_ns : 0);
		due_ns = may_be_slow(slow, &thread) ? thread.watched_ns + slow->limit_ns
						    : CLOCK_NEVER;
		if (due_ns < trigger->due_ns && due_ns <= drained_ns)
			snprintf(slow->reason, sizeof(slow->reason),
				 "thread %" PRIu32 " hit %.200s, and then not %.200s for %s",
				 thread.tid, slow->start.name, slow->end.name,
				 duration_text(slow->limit_ns).text);
		trigger->due_ns = MIN(trigger->due_ns, due_ns);
		/* A START is judged once, and then counts as ended. */
		if (due_ns <= drained_ns) {
			thread.end_ns = MAX(thread.end_ns, thread.watched_ns);
			watch(&thread, 0);
		}
		/* An END that came during the drain is kept, since its START may be yet to come. */
		if (thread.start_ns > MAX(thread.end_ns, slow->unsure_until_ns) ||
		    may_be_slow(slow, &thread) || thread.end_ns >= drained_ns)
			slow->threads[kept++] = thread;
	}
	slow->count = kept;
	trigger->reason = slow->reason;
}

const struct trigger_row slow_trigger = {
	.prefix = "slow:",
	.usage = "slow:START..END,TIME",
	.state_bytes = sizeof(struct slow),
	.parse = parse,
	.plan = plan_events,
	.see_hit = see_hit,
	.check = check,
};
