/* SPDX-License-Identifier: MIT */
/*
 * The traced machine's I2C buses, muxes and clients, as sysfs showed them when the capture began.
 * A capture from perf or from an older release has none, and every lookup then gives NULL.
 */
#ifndef AUXTAP_AGENT_DESK_BASE_I2C_TREE_H
#define AUXTAP_AGENT_DESK_BASE_I2C_TREE_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/store/capture.h"

/* The kernel's names are shorter. Here, whatever is not printable ASCII has become '?'. */
#define I2C_NAME_SIZE 64

#define I2C_TREE_TEN_BIT 0xa000 /* sysfs adds this to an address of ten bits, as in "4-a123". */

struct i2c_tree_bus {
	uint64_t number;
	char name[I2C_NAME_SIZE]; /* "1e78a280.i2c-bus" */
	bool is_channel;	  /* Of a mux. */
	uint32_t parent;	  /* The bus that the mux joins it to. */
};

struct i2c_tree_client {
	uint64_t key;
	uint32_t bus;
	uint16_t address;
	char name[I2C_NAME_SIZE];   /* "tmp105" */
	char driver[I2C_NAME_SIZE]; /* "lm75", or empty if none is bound. */
};

struct i2c_tree {
	struct keyed_rows buses, clients;
};

/* A key for rows that are kept for each device. */
static inline uint64_t i2c_device_key(uint32_t bus, uint16_t address)
{
	return (uint64_t)bus << 16 | address;
}

/* Free the tree even if this fails. */
enum status i2c_tree_load(struct i2c_tree *tree, const struct capture *capture);
void i2c_tree_free(struct i2c_tree *tree);

const struct i2c_tree_bus *i2c_tree_bus(const struct i2c_tree *tree, uint32_t bus);
/* The client that was declared on this very bus. */
const struct i2c_tree_client *i2c_tree_client(const struct i2c_tree *tree, uint32_t bus,
					      uint16_t address);
/* The controller's bus, whose wires a channel shares. Any other bus is its own root. */
uint32_t i2c_tree_root(const struct i2c_tree *tree, uint32_t bus);

#endif
