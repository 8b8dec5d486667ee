/* SPDX-License-Identifier: MIT */
/*
 * How busy each bus was, and for which tasks. A mux's channel shares its controller's wires, so its
 * transactions count for both.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_I2C_BUS_USE_H
#define AUXTAP_AGENT_DESK_ANALYSES_I2C_BUS_USE_H

#include "agent/base/json.h"
#include "agent/desk/base/i2c_tree.h"
#include "agent/desk/base/tally.h"
#include "agent/desk/bus/i2c_transaction.h"

#define BUS_USE_MOST_BUSES 4096
#define BUS_USE_MOST_TASKS 8192 /* Pairs of a bus and a task's name. */

struct bus_use {
	const struct i2c_tree *tree;
	uint64_t transactions;
	struct keyed_rows buses;
	struct tally tasks; /* A row's count is its busy time. */
	uint64_t task_transactions[BUS_USE_MOST_TASKS + 1];
};

/* Returns false if memory runs out. Free it either way. */
bool bus_use_init(struct bus_use *use, const struct i2c_tree *tree);
void bus_use_take(struct bus_use *use, const struct i2c_transaction *transaction);
/* For a transaction that was taken before, and has turned out to be a fault. */
void bus_use_count_fault(struct bus_use *use, const struct i2c_transaction *transaction);
void bus_use_finish(struct bus_use *use);
void bus_use_free(struct bus_use *use);

void bus_use_write_text(const struct bus_use *use, uint64_t span_ns, struct writer *out);
void bus_use_write_json(const struct bus_use *use, uint64_t span_ns, struct json *json,
			size_t most_rows);

#endif
