// SPDX-License-Identifier: MIT
#include "agent/node/link/link.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/base/stop_signal.h"
#include "agent/node/link/sink_table.h"
#include "agent/node/link/window_delivery.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "platform/process/thread.h"
#include "proto/base/text.h"

#define DEFAULT_SPOOL_BYTES (256 * MIB)

struct link {
	const struct sink_row *row;
	struct sink sink;
	struct sink_io io;
	struct user user;
	struct thread thread;
	bool interrupted; /* A signal has ended a wait for the thread. */
};

/* No mapping can be empty. */
static size_t state_bytes(const struct sink_row *row)
{
	return MAX(row->state_bytes, 1);
}

const char *link_destination(const struct link_settings *settings)
{
	return settings->destination ? settings->destination : LINK_DEFAULT_DESTINATION;
}

size_t link_memory_bytes(const struct link_settings *settings)
{
	const struct sink_row *row = sink_row_for(link_destination(settings));

	return memory_taken(sizeof(struct link)) + memory_taken(state_bytes(row)) +
	       memory_taken(row->extra_bytes ? row->extra_bytes(settings) : 0) +
	       memory_taken(settings->spool ? sizeof(struct spool_folder) : 0) +
	       thread_memory_bytes();
}

bool link_takes_several(const struct link_settings *settings)
{
	const struct sink_row *row = sink_row_for(settings->destination);

	/* With no such sink, link_open() has the clearer refusal. */
	return !row || row->takes_several;
}

static enum status open_spool(struct link *link, const struct link_settings *settings)
{
	link->io.spool = memory_reserve(sizeof(struct spool_folder));
	if (!link->io.spool)
		return fail("out of memory");
	link->sink.confinement.needs |= NEED_FILES;
	link->sink.confinement.folder = settings->spool;
	return spool_open(link->io.spool, settings->spool,
			  settings->spool_bytes ? settings->spool_bytes : DEFAULT_SPOOL_BYTES);
}

static enum status open_sink(struct link *link, struct link_settings settings)
{
	struct sink_io *io = &link->io;

	io->link_wakeup = wakeup_open();
	io->capture_wakeup = wakeup_open();
	if (io->link_wakeup < 0 || io->capture_wakeup < 0)
		return fail("cannot set up the link: %s",
			    error_text(MIN(io->link_wakeup, io->capture_wakeup)));
	settings.destination = link_destination(&settings);
	link->row = sink_row_for(settings.destination);
	if (sink_check_settings(&settings))
		return STATUS_USAGE;
	link->user = settings.user;
	link->sink.dry_run = settings.dry_run;
	io->windows = link->sink.windows = settings.windows;
	io->deadline_ns = CLOCK_NEVER;
	frame_ring_init(&io->empty_ring, NULL, SIZE_MAX);
	link->sink.name = settings.destination;
	link->sink.state = memory_reserve(state_bytes(link->row));
	if (!link->sink.state)
		return fail("out of memory");
	return link->row->open ? link->row->open(&link->sink, &settings) : STATUS_OK;
}

enum status link_open(struct link **link, const struct link_settings *settings)
{
	enum status status;

	*link = memory_reserve(sizeof(**link));
	if (!*link)
		return fail("out of memory");
	status = open_sink(*link, *settings);
	if (!status && settings->spool)
		status = open_spool(*link, settings);
	if (status) {
		link_close(*link);
		*link = NULL;
	}
	return status;
}

bool link_uses_stdout(const struct link *link)
{
	return link->sink.uses_stdout;
}

bool link_prints_on_stdout(const struct link *link)
{
	return link->row->prints_text && link->sink.uses_stdout;
}

bool link_is_one_shot(const struct link *link)
{
	return link->row->is_one_shot;
}

uint64_t link_one_shot_bytes(const struct link *link)
{
	return link->sink.one_shot_bytes;
}

unsigned int link_needs_to_close(const struct link *link)
{
	return link->sink.confinement.needs & NEED_TERMINAL;
}

struct spool_folder *link_spool(const struct link *link)
{
	return link->io.spool;
}

const char *link_name(const struct link *link)
{
	return link->sink.name;
}

/*
 * After a failure the capture thread is still recording. This tells it, waits for its last frames,
 * and saves what is undelivered.
 */
static void spool_the_rest(struct sink_io *io, enum status status)
{
	if (status)
		handover_link_saves(&io->handover);
	wakeup_send(io->capture_wakeup);
	while (!sink_io_is_complete(io) && !sink_io_must_stop(io))
		sink_io_wait(io, -1, 0, CLOCK_NEVER);
	spool_save(io->spool, &io->delivery, true);
}

/* Whether this thread, as it is now confined, can make the files that come only later. */
static enum status check_folder(const struct link *link)
{
	const char *folder = link->sink.confinement.folder;
	int error;

	if (!folder || (!link->io.spool && !link->io.windows))
		return STATUS_OK;
	error = path_probe_folder(folder);
	/* A full spool is still worth delivering. */
	if (error && error != -ENOSPC && error != -EDQUOT)
		return fail("--%s: cannot write in %s: %s; it must be writable, also by any --user",
			    link->io.spool ? "spool" : "output", folder, error_text(error));
	return STATUS_OK;
}

static enum status prepare_thread(struct link *link)
{
	enum status status = confine_thread(&link->user, &link->sink.confinement);

	if (!status)
		status = check_folder(link);
	return !status && link->row->prepare ? link->row->prepare(&link->sink) : status;
}

static enum status deliver(struct link *link)
{
	enum status status;

	wakeup_send(link->io.capture_wakeup);
	if (link->io.windows)
		return deliver_windows(link->row, &link->sink, &link->io);
	status = link->row->deliver(&link->sink, &link->io);
	if (link->io.spool)
		spool_the_rest(&link->io, status);
	return status;
}

static void run_thread(void *argument)
{
	struct link *link = argument;
	enum status status = prepare_thread(link);

	if (!status)
		handover_link_started(&link->io.handover);
	if (!status && !link->sink.dry_run)
		status = deliver(link);
	handover_link_ended(&link->io.handover, status != STATUS_OK);
	wakeup_send(link->io.capture_wakeup);
}

enum status link_start(struct link *link, const struct delivery *delivery)
{
	enum status status;
	int error;

	link->io.delivery = *delivery;
	status = link->row->start ? link->row->start(&link->sink, &link->io.delivery) : STATUS_OK;
	if (status)
		return status;
	error = thread_start(&link->thread, run_thread, link);
	if (error)
		return fail("cannot start the link thread: %s", error_text(error));
	while (link->io.handover.link == LINK_STARTING)
		wait_for(&(struct pollfd){ link_wakeup(link), POLLIN, 0 }, 1, CLOCK_NEVER);
	return link->io.handover.link == LINK_REFUSED ? STATUS_FAILED : STATUS_OK;
}

void link_wake(struct link *link)
{
	wakeup_send(link->io.link_wakeup);
}

void link_offer(struct link *link, const struct delivery *delivery)
{
	handover_offer_window(&link->io.handover, delivery);
	link_wake(link);
}

void link_disarm(struct link *link)
{
	link->io.handover.disarmed = true;
}

const char *link_fire_reason(const struct link *link)
{
	return handover_fire_reason(&link->io.handover);
}

void link_answer_fire(struct link *link, const struct capture_id *id)
{
	handover_answer_fire(&link->io.handover, id);
	link_wake(link);
}

bool link_is_busy(const struct link *link)
{
	return handover_has_window(&link->io.handover);
}

int link_wakeup(const struct link *link)
{
	return link->io.capture_wakeup;
}

void link_want_room(struct link *link)
{
	handover_ask_for_room(&link->io.handover);
	/* A one-shot sink starts to deliver on this request. */
	if (link->sink.one_shot_bytes)
		link_wake(link);
}

enum limit link_limit(const struct link *link)
{
	enum link_activity activity = link->io.activity;
	bool is_network = link->row->options & SINK_TAKES_NETWORK;

	if (activity == LINK_AWAITS_DESTINATION)
		return is_network ? LIMIT_NETWORK : LIMIT_READER;
	/* With a spool, the work may be either encrypting or writing. */
	if (activity == LINK_AWAITS_FRAMES || link->io.spool || link->row->prints_text)
		return LIMIT_UNKNOWN;
	return is_network ? LIMIT_ENCRYPTION : LIMIT_DISK;
}

bool link_failed(const struct link *link)
{
	return handover_link_has_failed(&link->io.handover);
}

static void stop_thread(struct link *link)
{
	handover_stop(&link->io.handover);
	link_wake(link);
	thread_join(&link->thread);
}

static enum status report_undelivered(const struct link *link)
{
	const struct frame_ring *ring =
		link_is_busy(link) ? link->io.handover.window.ring : link->io.delivery.ring;
	uint64_t tail = frame_ring_tail(ring), bytes = frame_ring_head(ring) - tail, frames = 0;
	struct frame_header header;

	for (uint64_t at = tail; !frame_ring_header(ring, at, &header); at += frame_bytes(&header))
		frames++;
	if (!frames)
		return link_failed(link) ? STATUS_FAILED : STATUS_OK;
	return fail("%" PRIu64 " %s (%" PRIu64 " bytes) not delivered to %s", frames,
		    frames == 1 ? "frame" : "frames", bytes, link->sink.name);
}

static void wait_for_thread(struct link *link, int signals_fd, bool until_free)
{
	struct pollfd fds[] = { { link_wakeup(link), POLLIN, 0 }, { signals_fd, POLLIN, 0 } };

	link_wake(link);
	while (!handover_link_has_ended(&link->io.handover) &&
	       (!until_free || link_is_busy(link)) &&
	       !(link->interrupted |= stop_requested(signals_fd))) {
		wait_for(fds, ARRAY_SIZE(fds), CLOCK_NEVER);
		wakeup_clear(link_wakeup(link));
	}
}

bool link_await(struct link *link, int signals_fd)
{
	handover_await(&link->io.handover);
	wait_for_thread(link, signals_fd, true);
	return !handover_link_has_ended(&link->io.handover) && !link_is_busy(link);
}

enum status link_finish(struct link *link, int signals_fd)
{
	handover_finish(&link->io.handover);
	wait_for_thread(link, signals_fd, false);
	stop_thread(link);
	return report_undelivered(link);
}

void link_close(struct link *link)
{
	if (!link)
		return;
	stop_thread(link);
	if (link->sink.state) {
		if (link->row->close)
			link->row->close(&link->sink);
		memory_release(link->sink.state, state_bytes(link->row));
	}
	if (link->io.spool) {
		spool_close(link->io.spool);
		if (link->sink.dry_run)
			spool_remove_new_folders(link->io.spool);
		memory_release(link->io.spool, sizeof(struct spool_folder));
	}
	file_close(&link->io.link_wakeup);
	file_close(&link->io.capture_wakeup);
	memory_release(link, sizeof(*link));
}
