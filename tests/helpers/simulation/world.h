/* SPDX-License-Identifier: MIT */
/*
 * A simulated node and its collector. The agent is the product's own code, from session_run() down
 * to the platform layer, whose calls the linker hands to these models:
 *
 *   process.c    the clock, two threads that take turns, memory, wakeups and signals
 *   disk.c       the files of the spool and the ring file, which outlast a kill
 *   reserved.c   the memory of a mirror, which outlasts a reset
 *   kernel.c     perf events, and buffers that lose records as the kernel's do
 *   collector.c  the network, and a store behind the real receiver
 *
 * world.c plays a schedule on them, agent.c starts the agent, and check.c judges the outcome.
 */
#ifndef AUXTAP_TESTS_SIMULATION_WORLD_H
#define AUXTAP_TESTS_SIMULATION_WORLD_H

#include "tests/helpers/simulation/outcome.h"

/* Defines the function that takes the place of name. The build finds it and passes --wrap. */
#define FAKE(type, name)                               \
	__typeof__(name) __wrap_##name, __real_##name; \
	type __wrap_##name

#define RING_BYTES ((size_t)256 << 10)

/* No model's descriptor is a real one. */
enum {
	FD_STOP_SIGNALS = 1000,
	FD_OTHER_SIGNALS,
	FD_SOCKET,
	FD_FIRST_WAKEUP = 1100,
	FD_FIRST_EVENT = 1200,
	FD_FIRST_FILE = 1300,
};

enum event_number {
	EVENT_SAMPLE,
	EVENT_HIT,
	EVENTS,
};

struct world {
	uint64_t seed, now_ns;
	struct schedule schedule;
	const struct session_schedule *session; /* The one that is running. */
	struct outcome outcome;
	bool is_verbose; /* The actions and the agent's messages are printed. */
};

extern struct world world;

/* Plays the schedule of this seed, and leaves its outcome in the world. */
void world_run(uint64_t seed);

/* The main function of the agent's process. */
void agent_main(void *unused);

void process_start(void);
/* Lets the agent run until this time, or until it has exited. */
void process_run_until(uint64_t until_ns);
bool process_has_exited(void);
void process_freeze(uint64_t length_ns);
void process_signal(int number);
bool process_has_trigger_signal(void);
/* Ends the process wherever it is, and frees all that it held. */
void process_end(void);
/* For a model's call: the calling thread may lose the CPU here, and so may be killed here. */
void process_preempt(void);

void disk_erase(void);
void disk_close_all(void);

struct mirror_place;
void reserved_power_on(void);
void reserved_boot(void);
void reserved_open(struct mirror_place *place);
/* Whether the reset has come, in the middle of a write. */
bool reserved_was_cut(void);

void kernel_close_all(void);
bool kernel_is_recording(void);
void kernel_sample(enum event_number event, unsigned int cpu);
short kernel_poll(int fd);
/* Marks the samples that the agent has not taken from its buffers. */
void kernel_mark_unread(void);

void collector_become(enum collector_kind kind);
void collector_disconnect(void);
void collector_fire(void);
/* Whether a FIRE has no answer yet. */
bool collector_awaits_answer(void);
short collector_poll(void);
/* When the socket may next become ready by itself. */
uint64_t collector_next_ns(void);

#endif
