/* SPDX-License-Identifier: MIT */
/* Turns the running totals of --counter into what was counted between two readings. */
#ifndef AUXTAP_AGENT_DESK_DECODE_COUNTER_DECODER_H
#define AUXTAP_AGENT_DESK_DECODE_COUNTER_DECODER_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"
#include "proto/base/text.h"
#include "proto/format/counter.h"

#define MOST_COUNTER_CPUS ((uint32_t)1 << 20) /* Pairs of a counter and a CPU. */

struct counter {
	struct counter_entry entry;
	double scale;
	bool is_level; /* See COUNTER_SNAPSHOT. */
	bool selected;
};

/* What the kernel counted in some time, and for how much of it the counter had the hardware. */
struct raw_count {
	uint64_t value, enabled_ns, running_ns;
};

/* One counter on one CPU, between two readings. The times are like those of an event_item. */
struct count {
	const struct counter *counter;
	uint32_t index, cpu; /* As in a counter_reading. */
	uint64_t since_ns, time_ns, clock_ns, wall_ns;
	struct raw_count raw;
	bool selected;
};

struct counter_decoder {
	struct counter *counters;
	size_t count;
	struct keyed_rows last_readings;
	uint64_t unreadable;
};

/* Returns false if memory runs out. Close it either way. */
bool counter_decoder_open(struct counter_decoder *decoder, const struct capture *capture,
			  const struct selection *selection);
void counter_decoder_close(struct counter_decoder *decoder);
/*
 * Completes a count whose time_ns is set. Returns false for a reading that is only a baseline, such
 * as the first of a counter on a CPU.
 */
bool counter_decoder_take(struct counter_decoder *decoder, const struct counter_reading *reading,
			  const struct selection *selection, struct count *count);

/* The counter shared the hardware, so its value is scaled up to the whole time. */
static inline bool count_is_estimate(struct raw_count raw)
{
	return raw.running_ns < raw.enabled_ns;
}

/* It is unknown if the counter never had the hardware. A task that slept counted 0. */
static inline bool count_is_known(struct raw_count raw)
{
	return raw.running_ns || !raw.enabled_ns;
}

/* In the counter's unit, and 0 if it is not known. */
double count_value(const struct counter *counter, struct raw_count raw);
/* A whole number has all its digits, and any other the first ten. It is valid as JSON. */
struct short_text count_value_text(double value);
/* "37.5%". Only the whole is 100%. */
struct short_text count_share_text(struct raw_count raw);

#endif
