// SPDX-License-Identifier: MIT
/*
 * The agent's process. Its threads are coroutines, which run only when the seed says so, and its
 * clock jumps to the next deadline whenever both of them wait.
 */
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <ucontext.h>

#include "platform/base/random.h"
#include "platform/process/memory.h"
#include "platform/process/thread.h"
#include "platform/process/wait.h"
#include "tests/helpers/simulation/world.h"
#include "tests/helpers/unit/draw.h"

#define STACK_BYTES ((size_t)192 << 10)
#define MAX_BLOCKS  64
#define WAKEUPS	    2

enum {
	CAPTURE_THREAD,
	LINK_THREAD,
	THREADS,
};

struct coroutine {
	ucontext_t context;
	void (*run)(void *argument); /* NULL unless it is alive. */
	void *argument;
	/* What it waits for. */
	struct pollfd *fds;
	size_t fd_count;
	uint64_t deadline_ns;
};

static struct {
	struct coroutine threads[THREADS], *running;
	uint64_t frozen_until_ns;
	bool wakeups[WAKEUPS], has_term, has_usr2;
	int wakeup_count;
	void *blocks[MAX_BLOCKS]; /* What it has on the heap, which a kill must free. */
	size_t reserved_bytes;
} process;

static ucontext_t scheduler;
static _Alignas(4096) uint8_t stacks[THREADS][STACK_BYTES], memory[4 << 20];

static void enter_thread(void)
{
	process.running->run(process.running->argument);
	process.running->run = NULL;
}

static void start_thread(size_t number, void (*run)(void *argument), void *argument)
{
	struct coroutine *thread = &process.threads[number];

	*thread = (struct coroutine){ .run = run, .argument = argument };
	/* A killed thread has left its frames marked. */
	ASAN_UNPOISON_MEMORY_REGION(stacks[number], STACK_BYTES);
	getcontext(&thread->context);
	thread->context.uc_stack = (stack_t){ .ss_sp = stacks[number], .ss_size = STACK_BYTES };
	thread->context.uc_link = &scheduler;
	makecontext(&thread->context, enter_thread, 0);
	/* Or AddressSanitizer would clear its marks for the whole stack at every switch. */
	thread->context.uc_stack = (stack_t){ 0 };
}

static short poll_one(int fd)
{
	if (fd == FD_STOP_SIGNALS || fd == FD_OTHER_SIGNALS)
		return (fd == FD_STOP_SIGNALS ? process.has_term : process.has_usr2) ? POLLIN : 0;
	if (fd == FD_SOCKET)
		return collector_poll();
	if (fd >= FD_FIRST_EVENT)
		return kernel_poll(fd);
	return fd >= FD_FIRST_WAKEUP && process.wakeups[fd - FD_FIRST_WAKEUP] ? POLLIN : 0;
}

static int poll_all(struct pollfd *fds, size_t count)
{
	int ready = 0;

	for (size_t i = 0; i < count; i++) {
		fds[i].revents = (short)(poll_one(fds[i].fd) & (fds[i].events | POLLHUP));
		ready += fds[i].revents != 0;
	}
	return ready;
}

/* Runs one thread until it waits again. Returns false if neither can run. */
static bool run_one_thread(void)
{
	size_t first = draw(&world.seed, THREADS);

	for (size_t i = 0; i < THREADS; i++) {
		struct coroutine *thread = &process.threads[(first + i) % THREADS];

		if (!thread->run || (world.now_ns < thread->deadline_ns &&
				     !poll_all(thread->fds, thread->fd_count)))
			continue;
		process.running = thread;
		swapcontext(&scheduler, &thread->context);
		process.running = NULL;
		return true;
	}
	return false;
}

void process_run_until(uint64_t until_ns)
{
	world.now_ns = MAX(world.now_ns, MIN(until_ns, process.frozen_until_ns));
	while (world.now_ns < until_ns && !process_has_exited()) {
		uint64_t next_ns;

		if (run_one_thread())
			continue;
		next_ns = MIN(until_ns, collector_next_ns());
		for (size_t i = 0; i < THREADS; i++)
			if (process.threads[i].run)
				next_ns = MIN(next_ns, process.threads[i].deadline_ns);
		world.now_ns = next_ns;
	}
}

void process_start(void)
{
	start_thread(CAPTURE_THREAD, agent_main, NULL);
}

bool process_has_exited(void)
{
	return !process.threads[CAPTURE_THREAD].run;
}

void process_freeze(uint64_t length_ns)
{
	process.frozen_until_ns = world.now_ns + length_ns;
}

void process_signal(int number)
{
	*(number == SIGUSR2 ? &process.has_usr2 : &process.has_term) = true;
}

bool process_has_trigger_signal(void)
{
	return process.has_usr2;
}

void process_end(void)
{
	for (size_t i = 0; i < MAX_BLOCKS; i++)
		if (process.blocks[i])
			free(process.blocks[i]);
	memset(&process, 0, sizeof(process));
}

void process_preempt(void)
{
	if (!draw(&world.seed, 8))
		wait_for(NULL, 0, world.now_ns + draw(&world.seed, NS_PER_MS));
}

FAKE(int, wait_for)(struct pollfd *fds, size_t count, uint64_t deadline_ns)
{
	struct coroutine *thread = process.running;

	thread->fds = fds;
	thread->fd_count = count;
	thread->deadline_ns = deadline_ns;
	swapcontext(&thread->context, &scheduler);
	return poll_all(fds, count);
}

FAKE(int, thread_start)(struct thread *thread, void (*run)(void *argument), void *argument)
{
	(void)thread;
	start_thread(LINK_THREAD, run, argument);
	return 0;
}

FAKE(void, thread_join)(struct thread *thread)
{
	(void)thread;
	while (process.threads[LINK_THREAD].run)
		wait_for(NULL, 0, world.now_ns + NS_PER_MS);
}

FAKE(int, wakeup_open)(void)
{
	assert(process.wakeup_count < WAKEUPS);
	return FD_FIRST_WAKEUP + process.wakeup_count++;
}

FAKE(void, wakeup_send)(int wakeup)
{
	process.wakeups[wakeup - FD_FIRST_WAKEUP] = true;
	process_preempt();
}

FAKE(void, wakeup_clear)(int wakeup)
{
	process.wakeups[wakeup - FD_FIRST_WAKEUP] = false;
}

FAKE(int, signals_open)(const int *numbers)
{
	return numbers[0] == SIGINT ? FD_STOP_SIGNALS : FD_OTHER_SIGNALS;
}

FAKE(struct caught_signal, signals_next)(int fd)
{
	bool *waits = fd == FD_STOP_SIGNALS ? &process.has_term : &process.has_usr2;
	struct caught_signal caught = { 0 };

	if (*waits)
		caught.number = fd == FD_STOP_SIGNALS ? SIGTERM : SIGUSR2;
	*waits = false;
	return caught;
}

/* No two readings are the same. */
FAKE(uint64_t, clock_steady_ns)(void)
{
	return ++world.now_ns;
}

FAKE(uint64_t, clock_wall_ns)(void)
{
	return world.now_ns;
}

FAKE(uint64_t, clock_boot_wall_ns)(void)
{
	return 0;
}

FAKE(void, random_fill)(void *out, size_t bytes)
{
	fill_noise(&world.seed, out, bytes);
}

FAKE(bool, random_is_ready)(void)
{
	return true;
}

FAKE(void *, memory_reserve)(size_t bytes)
{
	uint8_t *start = memory + process.reserved_bytes;

	process.reserved_bytes += ROUND_UP(bytes, 4096);
	assert(process.reserved_bytes <= sizeof(memory));
	return memset(start, 0, bytes);
}

FAKE(void, memory_release)(void *start, size_t bytes)
{
	(void)start;
	(void)bytes;
}

/* Puts one block in the place of another in the agent's list. NULL is a free place. */
static void *track(const void *before, void *after)
{
	for (size_t i = 0; i < MAX_BLOCKS; i++)
		if (process.blocks[i] == before)
			return process.blocks[i] = after;
	assert(before);
	return after;
}

FAKE(void *, malloc)(size_t bytes)
{
	return process.running ? track(NULL, __real_malloc(bytes)) : __real_malloc(bytes);
}

FAKE(void *, calloc)(size_t count, size_t bytes)
{
	return process.running ? track(NULL, __real_calloc(count, bytes))
			       : __real_calloc(count, bytes);
}

FAKE(void *, realloc)(void *block, size_t bytes)
{
	track(block, NULL);
	return process.running ? track(NULL, __real_realloc(block, bytes))
			       : __real_realloc(block, bytes);
}

FAKE(void, free)(void *block)
{
	track(block, NULL);
	__real_free(block);
}
