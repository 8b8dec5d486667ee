// SPDX-License-Identifier: MIT
/* The flight recorder as a mode of the session: its memory, and what it tells the user. */
#include <inttypes.h>
#include <stdio.h>

#include "agent/node/recorder/loss_advice.h"
#include "agent/node/session/flight/window.h"
#include "platform/process/memory.h"

#define LEAST_SPARE_NAMES_BYTES ((size_t)32 << 10)
/* For the sample that fired, besides its copy of the stack. */
#define SAMPLE_BYTES ((size_t)4 << 10)

static bool suits(const struct session *session)
{
	return session->flight;
}

static size_t names_bytes(const struct session *session)
{
	size_t running_bytes = session->sources.names_bytes;

	return running_bytes + running_bytes / 2 +
	       MAX(session->ring_bytes / 32, LEAST_SPARE_NAMES_BYTES);
}

static size_t sample_bytes(const struct plan *plan)
{
	return SAMPLE_BYTES + (plan ? (size_t)plan->stack_bytes : 0);
}

static size_t other_bytes(const struct plan *plan)
{
	return memory_taken(sample_bytes(plan));
}

static const struct mirror_ops *mirror_ops_of(const struct session *session)
{
	const struct mirror_row *row = session->flight->mirror.row;

	return row ? row->ops : NULL;
}

static enum status check(struct run *run)
{
	const struct mirror_ops *ops = mirror_ops_of(run->session);

	return ops ? ops->check(run, names_bytes(run->session)) : STATUS_OK;
}

static enum status open_flight(struct run *run)
{
	const struct session *session = run->session;
	const struct plan *plan = session->plan;
	struct ring_file *file = &run->ring_file;
	struct flight *flight = run->state;
	size_t bytes = names_bytes(session);

	*flight = (struct flight){
		.run = run,
		.settings = session->flight,
		.recorder = &run->recorder,
		.matcher = { session->flight->triggers, flight_fire, flight },
		.names.kept = { .records = packer_over(
					file->header ? file->names : memory_reserve(bytes), bytes),
				.whole_bytes = file->header ? &file->header->names_bytes : NULL },
		.names.recorder = &run->recorder,
		.names.apart = plan && plan->names_apart,
		.sample = packer_over(memory_reserve(sample_bytes(plan)), sample_bytes(plan)),
		.most_windows = session->flight->dumps,
		.mirror_ops = mirror_ops_of(session),
	};
	if (!flight->names.kept.records.storage || !flight->sample.storage)
		return fail("out of memory");
	names_start(&flight->names);
	if (trigger_matcher_open(&flight->matcher, plan ? plan->events : NULL,
				 &session->description))
		return STATUS_FAILED;
	return flight->mirror_ops ? flight->mirror_ops->open(flight) : STATUS_OK;
}

static void start(struct run *run)
{
	const struct link *link = run->session->link;
	struct recorder *recorder = &run->recorder;
	struct flight *flight = run->state;

	recorder->wake = NULL;
	recorder->one_round = true;
	recorder->divert = flight_divert;
	recorder->admit = flight_admit;
	recorder->admit_context = flight;
	if (flight->most_windows != 1 && link_uses_stdout(link) && !link_prints_on_stdout(link)) {
		say("stdout takes one capture, so this ends after the first window");
		flight->most_windows = 1;
	}
	flight->history.since_ns = recorder_now(recorder);
	trigger_matcher_start(&flight->matcher, recorder_now(recorder));
	if (flight->mirror)
		flight->mirror_ops->start(flight);
}

/*
 * A signal, an exit or a request carries no time, and counts from the start of the drain before it.
 * If that drain has discarded history, it counts from then, or the window would claim what was
 * discarded.
 */
static uint64_t noticed_ns(struct flight *flight, uint64_t drained_ns)
{
	uint64_t time_ns =
		MAX(drained_ns, MAX(flight->history.since_ns, flight->history.refused_ns));

	if (flight->state == FLIGHT_ARMED)
		flight->noticed_ns = time_ns;
	return time_ns;
}

static void see_signal(struct run *run, int number, uint64_t drained_ns)
{
	struct flight *flight = run->state;

	trigger_matcher_see_signal(&flight->matcher, number, noticed_ns(flight, drained_ns));
}

static void see_exit(struct run *run, const struct child *command, uint64_t drained_ns)
{
	struct flight *flight = run->state;

	trigger_matcher_see_exit(&flight->matcher, command, noticed_ns(flight, drained_ns));
}

static bool fire(struct run *run, const struct cause *cause, struct capture_id *id)
{
	struct flight *flight = run->state;
	struct cause noticed = *cause;

	noticed.time_ns = noticed_ns(flight, cause->time_ns);
	if (!flight_open_window(flight, &noticed))
		return false;
	*id = flight->window.id;
	return true;
}

static bool has_window_open(const struct run *run)
{
	const struct flight *flight = run->state;

	return flight->state != FLIGHT_ARMED;
}

static void show_state(const struct run *run, char text[MODE_STATE_TEXT_SIZE])
{
	const struct flight *flight = run->state;
	uint64_t now_ns = recorder_now(&run->recorder);
	uint64_t since_ns =
		flight->history.suspended ? now_ns : MIN(flight->history.since_ns, now_ns);

	snprintf(text, MODE_STATE_TEXT_SIZE, "history %s s  %s  %" PRIu64 " window%s",
		 ratio_text(now_ns - since_ns, NS_PER_S).text,
		 has_window_open(run) ? "TRIGGERED" : "armed", run->windows.offered,
		 plural(run->windows.offered));
}

static enum status summarise(const struct run *run, enum status status)
{
	const struct flight *flight = run->state;

	if (status)
		return status;
	if (run->windows.offered)
		say_progress("delivered %" PRIu64 " window%s to %s", run->windows.offered,
			     plural(run->windows.offered), link_name(run->session->link));
	else
		say("no trigger fired, so nothing was delivered");
	window_say_skipped(flight);
	if (!flight->windows_with_gaps)
		return STATUS_OK;
	say("%" PRIu64 " of them had gaps, which auxtap info lists", flight->windows_with_gaps);
	advise_on_loss(flight->gap_causes, bottleneck_limits(&run->bottleneck));
	return STATUS_LOSS;
}

/* Only windows count, since history with no trigger is never delivered. */
static bool has_undelivered(const struct run *run)
{
	return link_is_busy(run->session->link) || has_window_open(run);
}

static void close_flight(struct run *run)
{
	struct flight *flight = run->state;

	if (flight->mirror)
		flight->mirror_ops->close(flight);
	trigger_matcher_close(&flight->matcher);
	memory_release(flight->sample.storage, flight->sample.capacity);
	if (!flight->names.kept.whole_bytes)
		memory_release(flight->names.kept.records.storage,
			       flight->names.kept.records.capacity);
}

const struct mode_row flight_mode = {
	.state_bytes = sizeof(struct flight),
	.greeting = "; armed, and waiting for a trigger",
	.suits = suits,
	.names_bytes = names_bytes,
	.other_bytes = other_bytes,
	.check = check,
	.open = open_flight,
	.start = start,
	.see_signal = see_signal,
	.see_exit = see_exit,
	.fire = fire,
	.step = flight_step,
	.is_done = flight_is_done,
	.is_busy = has_window_open,
	.show_state = show_state,
	.finish = flight_finish,
	.summarise = summarise,
	.has_undelivered = has_undelivered,
	.close = close_flight,
};
