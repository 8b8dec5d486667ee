// SPDX-License-Identifier: MIT
#include "agent/node/session/session.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/stop_signal.h"
#include "agent/node/session/one_shot.h"
#include "agent/node/session/ring_file.h"
#include "agent/node/session/status_line.h"
#include "agent/node/source/perf/changes.h"
#include "platform/base/random.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "platform/process/service.h"
#include "proto/base/text.h"

#define COMMAND_GRACE_NS (2 * NS_PER_S)

enum {
	POLL_SIGNALS,
	POLL_OTHER_SIGNALS,
	POLL_LINK,
	POLL_SOURCE
};

struct run {
	struct session *session;
	struct recorder recorder;
	struct ring_file ring_file;
	struct one_shot one_shot;
	struct flight flight; /* Its settings are NULL for a stream. */
	const char *fired; /* A trigger that waits for the drain: what came before it is history. */
	struct delivery delivery;
	struct status_line status_line;
	uint8_t *description_frames;
	struct pollfd *polls;
	uint64_t boot_wall_ns;
	int stop_signals, other_signals;
};

static void wake_link(void *link)
{
	link_wake(link);
}

static enum status encode_description(struct run *run)
{
	struct session *session = run->session;
	struct identity *identity = &session->identity;
	size_t bytes = 0;

	if (session->description.error == -EFBIG)
		return fail("the capture's description passes the limit of %s; record fewer events",
			    size_text(DESCRIPTION_MAX_BYTES).text);
	identity->start_ns = recorder_now(&run->recorder);
	run->boot_wall_ns = clock_boot_wall_ns();
	identity->start_wall_ns = clock_wall_ns();
	text_copy(identity->tool, sizeof(identity->tool), "auxtap " AUXTAP_VERSION);
	if (!session->description.error)
		run->description_frames = description_encode(
			&session->description, identity, run->recorder.run, run->recorder.scratch,
			run->recorder.piece_bytes, &bytes);
	if (!run->description_frames)
		return fail("out of memory for the capture's description");
	run->delivery = (struct delivery){
		.id = identity->id,
		.run = run->recorder.run,
		.description = { run->description_frames, bytes },
		.ring = &run->recorder.ring,
	};
	return STATUS_OK;
}

static size_t names_bytes(const struct session *session)
{
	return session->flight
		       ? flight_names_bytes(session->ring_bytes, session->source.names_bytes)
		       : 0;
}

static enum status map_ring_file(struct run *run)
{
	struct ring_file *file = &run->ring_file;

	if (ring_file_map(file, run->delivery.description, names_bytes(run->session),
			  run->session->ring_bytes))
		return STATUS_FAILED;
	run->recorder.ring.storage = file->ring;
	run->recorder.ring.marks = &file->header->marks;
	return STATUS_OK;
}

static enum status open_flight(struct run *run)
{
	struct session *session = run->session;
	struct flight *flight = &run->flight;

	*flight = (struct flight){
		.settings = session->flight,
		.recorder = &run->recorder,
		.source = &session->source,
		.link = session->link,
		.matcher.triggers = session->flight->triggers,
	};
	if (run->ring_file.header) {
		flight->matcher.book.records =
			packer_over(run->ring_file.names, names_bytes(session));
		flight->matcher.book.whole_bytes = &run->ring_file.header->names_bytes;
		flight->kept_window = &run->ring_file.header->window;
	}
	return trigger_matcher_open(&flight->matcher, &session->description, names_bytes(session));
}

static void attach_keeper(struct run *run)
{
	struct session *session = run->session;

	if (session->flight)
		flight_start(&run->flight, &session->identity, run->description_frames,
			     &run->delivery);
	else if (link_one_shot_bytes(session->link))
		one_shot_attach(&run->one_shot, &run->recorder, link_one_shot_bytes(session->link));
}

/* Everything that takes memory happens here. */
static enum status prepare(struct run *run)
{
	struct session *session = run->session;
	size_t polls_bytes = (POLL_SOURCE + session->source.poll_count) * sizeof(*run->polls);
	enum status status;
	uint32_t run_tag;

	if (session->ring_path &&
	    ring_file_open(&run->ring_file, link_spool(session->link), &session->user))
		return STATUS_FAILED;
	if (!session->has_id)
		random_fill(&session->identity.id, sizeof(session->identity.id));
	run_tag = load_le32(session->identity.id.bytes);
	run->polls = malloc(polls_bytes);
	if (!run->polls ||
	    recorder_init(&run->recorder, run->ring_file.fd >= 0, session->ring_bytes, run_tag))
		return fail("no memory for a ring of %s; give a smaller --ring",
			    size_text(session->ring_bytes).text);
	memset(run->polls, -1, polls_bytes);
	run->recorder.clock_offset_ns = session->source.clock_offset_ns;
	run->recorder.wake = wake_link;
	run->recorder.wake_context = session->link;

	run->stop_signals = stop_signals_open();
	run->other_signals = signals_open((const int[]){ SIGCHLD, SIGUSR2, 0 });
	if (run->stop_signals < 0 || run->other_signals < 0)
		return fail("cannot watch for signals: %s",
			    error_text(MIN(run->stop_signals, run->other_signals)));
	status = encode_description(run);
	if (!status && run->ring_file.fd >= 0)
		status = map_ring_file(run);
	if (!status && session->flight)
		status = open_flight(run);
	description_free(&session->description);
	if (!status)
		status = link_start(session->link, &run->delivery);
	if (!status)
		attach_keeper(run);
	memory_settle();
	return status;
}

static enum status start(struct run *run)
{
	struct session *session = run->session;
	enum status status = session->source.ops->start(&session->source, &run->recorder);
	unsigned int needs = session->source.needs | link_needs_to_close(session->link);
	int error;

	/* Only now, because starting reads the maps of other users' processes. */
	if (!status)
		status = confine_thread(&session->user, &(struct confinement){ .needs = needs });
	if (status)
		return status;
	say("recording %s to %s%s", session->subject, link_name(session->link),
	    session->flight ? "; armed, and waiting for a trigger"
	    : session->command || session->duration_ns || session->identity.origin == ORIGIN_REPLAY
		    ? ""
		    : "; Ctrl-C ends it");
	error = session->command ? child_release(&session->child) : 0;
	if (error)
		return fail("cannot run %s: %s", session->command[0], error_text(error));
	service_notify(SERVICE_READY);
	status_line_start(&run->status_line, !link_prints_on_stdout(session->link));
	return STATUS_OK;
}

static void wait_for_work(struct run *run, uint64_t end_ns)
{
	struct source *source = &run->session->source;
	struct link *link = run->session->link;
	uint64_t deadline_ns = source->ops->arm(source, run->polls + POLL_SOURCE);
	uint64_t pulse_ns = service_pulse();

	end_ns = MIN(end_ns, pulse_ns);
	if (source->wants_room) {
		link_want_room(link);
		if (recorder_has_room(&run->recorder))
			deadline_ns = 0;
	}
	run->polls[POLL_SIGNALS] = (struct pollfd){ .fd = run->stop_signals, .events = POLLIN };
	run->polls[POLL_OTHER_SIGNALS] =
		(struct pollfd){ .fd = run->other_signals, .events = POLLIN };
	run->polls[POLL_LINK] = (struct pollfd){ .fd = link_wakeup(link), .events = POLLIN };
	wait_for(run->polls, POLL_SOURCE + source->poll_count,
		 MIN(deadline_ns, MIN(end_ns, run->status_line.due_ns)));
	if (run->polls[POLL_LINK].revents)
		wakeup_clear(link_wakeup(link));
}

/* Returns whether one of them asks us to end. */
static bool take_signals(struct run *run)
{
	struct session *session = run->session;
	struct child *child = &session->child;

	for (int number; run->polls[POLL_OTHER_SIGNALS].revents &&
			 (number = signals_next(run->other_signals).number);) {
		if (number == SIGUSR2 && !session->flight)
			say("SIGUSR2 triggers nothing without --flight");
		else if (number == SIGUSR2)
			run->fired = "signal";
		else if (child->pid && child_reap(child) && session->flight &&
			 (child->exit_status || child->signal))
			run->fired = "failure";
	}
	return run->polls[POLL_SIGNALS].revents && stop_requested(run->stop_signals);
}

/* A command is waited for even when its events have ended, and a window that is open for it. */
static bool goes_on(const struct run *run)
{
	const struct session *session = run->session;

	if (run->recorder.ended || link_failed(session->link) || flight_is_done(&run->flight))
		return false;
	if (session->command)
		return session->child.pid || flight_has_window_open(&run->flight);
	return !session->source.finished;
}

static enum status capture(struct run *run)
{
	struct session *session = run->session;
	struct source *source = &session->source;
	uint64_t end_ns =
		session->duration_ns ? clock_steady_ns() + session->duration_ns : CLOCK_NEVER;
	bool ends = false;
	uint64_t step_ns = session->flight ? 0 : CLOCK_NEVER;
	enum status status = STATUS_OK;

	while (!status && !ends && goes_on(run)) {
		uint64_t drained_ns;

		recorder_flush(&run->recorder);
		status_line_update(&run->status_line, &run->recorder,
				   session->flight ? &run->flight : NULL);
		wait_for_work(run, MIN(end_ns, step_ns));
		if (session->identity.origin != ORIGIN_REPLAY)
			changes_of_clock(&run->recorder, &run->boot_wall_ns);
		ends = take_signals(run) || clock_steady_ns() >= end_ns;
		if (ends && !run->fired)
			break;
		drained_ns = recorder_now(&run->recorder);
		status = source->ops->drain(source, run->polls + POLL_SOURCE);
		if (run->fired)
			flight_fire(&run->flight, run->fired, drained_ns);
		run->fired = NULL;
		if (!status && session->flight)
			status = flight_step(&run->flight, drained_ns, &step_ns);
	}
	return status;
}

static void end_command(struct session *session)
{
	struct child *child = &session->child;

	if (!child->released)
		return;
	if (!child_reap(child)) {
		if (!child_stop(child, clock_steady_ns() + COMMAND_GRACE_NS))
			say("%s (pid %d) ignored SIGTERM and is still running", session->command[0],
			    child->pid);
		child->pid = 0;
	} else if (child->signal) {
		say("%s was ended by signal %d", session->command[0], child->signal);
	} else if (child->exit_status) {
		say("%s exited with status %d", session->command[0], child->exit_status);
	}
}

/* Also after a failure: what has been captured is delivered, though with no end frame. */
static enum status finish(struct run *run, enum status status)
{
	struct session *session = run->session;
	struct source *source = &session->source;
	enum status stopped = source->ops->stop ? source->ops->stop(source) : STATUS_OK, delivered;

	messages_wait_at_most(MESSAGE_WAIT_NS);
	service_notify(SERVICE_STOPPING);
	status = status ? status : stopped;
	if (session->flight)
		flight_land(&run->flight, run->stop_signals);
	else
		recorder_finish(&run->recorder, !status, recorder_now(&run->recorder));
	progress_clear();
	if (run->one_shot.why_ended)
		say("the capture ends here: %s", run->one_shot.why_ended);
	end_command(session);
	if (!status)
		link_disarm(session->link);
	delivered = link_finish(session->link, run->stop_signals);
	status = status ? status : delivered;
	if (session->flight)
		return status ? status : flight_summarise(&run->flight);
	if (!status)
		summarise_capture(&run->recorder, link_name(session->link));
	summarise_loss(&run->recorder);
	return !status && run->recorder.totals.gaps ? STATUS_LOSS : status;
}

/* Once the link has finished. A flight recorder's history is owed to nobody. */
static bool has_undelivered(const struct run *run)
{
	const struct frame_ring *ring = &run->recorder.ring;

	if (run->session->flight)
		return link_is_busy(run->session->link) || flight_has_window_open(&run->flight);
	return frame_ring_tail(ring) != frame_ring_head(ring);
}

enum status session_run(struct session *session)
{
	struct run run = { .session = session,
			   .ring_file = { session->ring_path, -1 },
			   .stop_signals = -1,
			   .other_signals = -1 };
	enum status status = prepare(&run);
	bool keep_ring;

	if (!status) {
		/* The hardware waits for nobody, not even for whoever reads our messages. */
		messages_wait_at_most(0);
		status = start(&run);
		status = finish(&run, status ? status : capture(&run));
	}
	keep_ring = has_undelivered(&run);
	/* The link borrows the ring and the description. */
	link_close(session->link);
	session->link = NULL;
	file_close(&run.stop_signals);
	file_close(&run.other_signals);
	trigger_matcher_close(&run.flight.matcher);
	free(run.description_frames);
	free(run.polls);
	recorder_free(&run.recorder);
	ring_file_close(&run.ring_file, keep_ring);
	return status;
}

enum status session_rehearse(struct session *session)
{
	struct run run = { .session = session };
	enum status status = session->ring_path ? ring_file_check(session->ring_path) : STATUS_OK;

	/* As for a ring in a file, the recorder then takes only its working memory. */
	if (!status && recorder_init(&run.recorder, true, session->ring_bytes, 0))
		status = fail("out of memory");
	if (!status)
		status = encode_description(&run);
	if (!status)
		status = link_start(session->link, &run.delivery);
	link_close(session->link);
	session->link = NULL;
	free(run.description_frames);
	recorder_free(&run.recorder);
	return status;
}

void session_close(struct session *session)
{
	child_stop(&session->child, clock_steady_ns() + COMMAND_GRACE_NS);
	if (session->source.ops)
		session->source.ops->close(&session->source);
	link_close(session->link);
	description_free(&session->description);
}
