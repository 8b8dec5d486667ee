// SPDX-License-Identifier: MIT
/*
 * The jobs form a circle, and three counts go round it: taken <= claimed <= given. The capture
 * thread fills job number `given`, and gives the semaphore `waiting`. A worker that takes that
 * semaphore claims the next job, does it, and gives the job's `done`. Once the capture thread has
 * taken that, the job is its own again.
 */
#include "agent/node/recorder/workers.h"

#include <errno.h>
#include <stdatomic.h>

#include "platform/base/semaphore.h"
#include "platform/fs/file.h"
#include "platform/process/affinity.h"
#include "platform/process/memory.h"
#include "platform/process/thread.h"

/* Enough that the workers stay busy while the capture thread sleeps through half of the jobs. */
#define JOBS_PER_WORKER 4
#define PART_ALIGN	64

struct job {
	struct finished_piece result;
	int fd; /* To read the data from, or -1. */
	uint64_t position;
	uint8_t *frame, *data;
	struct semaphore done;
};

struct worker {
	struct workers *workers;
	struct thread thread;
	uint8_t *memory; /* The codec's scratch, then the buffers of its jobs. */
	enum status status;
	struct job jobs[JOBS_PER_WORKER]; /* Its part of the circle, which any worker may do. */
};

struct workers {
	struct worker_settings settings;
	const struct user *user;
	struct semaphore started, waiting;
	uint64_t given, taken;
	_Atomic uint64_t claimed;
	bool stopping;
	struct worker each[];
};

static size_t scratch_bytes(const struct worker_settings *settings)
{
	return ROUND_UP(codec_scratch_bytes(settings->piece_bytes), PART_ALIGN);
}

static size_t frame_room(const struct worker_settings *settings)
{
	return ROUND_UP(FRAME_BOUND(settings->piece_bytes), PART_ALIGN);
}

static size_t job_bytes(const struct worker_settings *settings)
{
	return frame_room(settings) + (settings->holds_data ? settings->piece_bytes : 0);
}

static size_t worker_bytes(const struct worker_settings *settings)
{
	return scratch_bytes(settings) + JOBS_PER_WORKER * job_bytes(settings);
}

static size_t shared_bytes(const struct worker_settings *settings)
{
	return sizeof(struct workers) + settings->count * sizeof(struct worker);
}

size_t workers_memory_bytes(const struct worker_settings *settings)
{
	if (!settings->count)
		return 0;
	return memory_taken(shared_bytes(settings)) +
	       settings->count * (memory_taken(worker_bytes(settings)) + thread_memory_bytes());
}

static struct job *job_at(struct workers *workers, uint64_t number)
{
	size_t place = (size_t)(number % (workers->settings.count * JOBS_PER_WORKER));

	return &workers->each[place / JOBS_PER_WORKER].jobs[place % JOBS_PER_WORKER];
}

/* The worker maps its own memory once it has moved, so that the pages come from its NUMA node. */
static enum status prepare(struct worker *worker)
{
	const struct worker_settings *settings = &worker->workers->settings;

	/* Where that is refused, the worker is only slower. */
	affinity_set(&settings->cpus);
	worker->memory = memory_reserve(worker_bytes(settings));
	if (!worker->memory)
		return fail("no memory for %zu workers; give a smaller --workers", settings->count);
	for (size_t i = 0; i < JOBS_PER_WORKER; i++) {
		struct job *job = &worker->jobs[i];

		job->frame = worker->memory + scratch_bytes(settings) + i * job_bytes(settings);
		job->data = settings->holds_data ? job->frame + frame_room(settings) : NULL;
		semaphore_init(&job->done);
	}
	return confine_thread(worker->workers->user, &(struct confinement){ 0 });
}

static int read_data(const struct job *job)
{
	size_t bytes = job->result.piece.data.bytes;
	ssize_t got = file_read_at(job->fd, job->data, bytes, job->position);

	if (got < 0)
		return (int)got;
	return (size_t)got < bytes ? -ENODATA : 0;
}

static void work(void *argument)
{
	struct worker *worker = argument;
	struct workers *workers = worker->workers;

	worker->status = prepare(worker);
	semaphore_give(&workers->started);
	for (;;) {
		struct finished_piece *result;
		struct job *job;

		semaphore_take(&workers->waiting);
		if (workers->stopping)
			return;
		job = job_at(workers, atomic_fetch_add(&workers->claimed, 1));
		result = &job->result;
		result->error = job->fd < 0 ? 0 : read_data(job);
		if (!result->error)
			result->frame = piece_compress(&result->piece, worker->memory, job->frame);
		semaphore_give(&job->done);
	}
}

static enum status start_worker(struct workers *workers, struct worker *worker)
{
	int error;

	worker->workers = workers;
	error = thread_start(&worker->thread, work, worker);
	if (error)
		return fail("cannot start %zu workers: %s; give a smaller --workers",
			    workers->settings.count, error_text(error));
	semaphore_take(&workers->started);
	return worker->status;
}

enum status workers_start(struct workers **started, const struct worker_settings *settings,
			  const struct user *user)
{
	struct workers *workers = memory_reserve(shared_bytes(settings));

	if (!workers)
		return fail("out of memory");
	workers->settings = *settings;
	workers->user = user;
	semaphore_init(&workers->started);
	semaphore_init(&workers->waiting);
	for (size_t i = 0; i < settings->count; i++) {
		if (start_worker(workers, &workers->each[i])) {
			workers_stop(workers);
			return STATUS_FAILED;
		}
	}
	*started = workers;
	return STATUS_OK;
}

void workers_stop(struct workers *workers)
{
	size_t count = workers->settings.count;

	workers->stopping = true;
	for (size_t i = 0; i < count; i++)
		semaphore_give(&workers->waiting);
	for (size_t i = 0; i < count; i++) {
		thread_join(&workers->each[i].thread);
		memory_release(workers->each[i].memory, worker_bytes(&workers->settings));
	}
	memory_release(workers, shared_bytes(&workers->settings));
}

size_t workers_count(const struct workers *workers)
{
	return workers->settings.count;
}

size_t workers_held(const struct workers *workers)
{
	return (size_t)(workers->given - workers->taken);
}

bool workers_are_full(const struct workers *workers)
{
	return workers_held(workers) == workers->settings.count * JOBS_PER_WORKER;
}

static void give(struct workers *workers, const struct piece *piece, const uint8_t *data, int fd)
{
	struct job *job = job_at(workers, workers->given++);

	job->result.piece = *piece;
	job->result.piece.data.data = data;
	job->fd = fd;
	semaphore_give(&workers->waiting);
}

void workers_give(struct workers *workers, const struct piece *piece)
{
	give(workers, piece, piece->data.data, -1);
}

void workers_give_copy(struct workers *workers, const struct piece *piece)
{
	struct job *job = job_at(workers, workers->given);

	memcpy(job->data, piece->data.data, piece->data.bytes);
	give(workers, piece, job->data, -1);
}

void workers_give_unread(struct workers *workers, const struct piece *piece, int fd,
			 uint64_t position)
{
	struct job *job = job_at(workers, workers->given);

	job->position = position;
	give(workers, piece, job->data, fd);
}

const struct finished_piece *workers_take(struct workers *workers)
{
	struct job *oldest = job_at(workers, workers->taken);
	struct job *middle = job_at(workers, workers->taken + (workers_held(workers) - 1) / 2);

	/* Waking for each job would be most of this thread's work, so it sleeps through several. */
	if (!semaphore_try_take(&oldest->done)) {
		semaphore_take(&middle->done);
		semaphore_give(&middle->done);
		semaphore_take(&oldest->done);
	}
	workers->taken++;
	return &oldest->result;
}
