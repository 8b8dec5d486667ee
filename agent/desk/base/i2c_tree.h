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

/* sysfs adds these to an address, as in "4-a123" and "4-1010". */
#define I2C_TREE_TEN_BIT     0xa000
#define I2C_TREE_OWN_ADDRESS 0x1000 /* The machine itself answers there, as for IPMB. */

struct i2c_tree_bus {
	uint64_t number;
	char name[I2C_NAME_SIZE]; /* "1e78a280.i2c-bus" */
	bool is_channel;	  /* Of a mux. */
	uint32_t parent, channel; /* The bus that the mux joins it to, and its number in the mux. */
	/* The mux's address on the parent, or 0 if something else, such as a GPIO, switches it. */
	uint16_t mux_address;
};

struct i2c_tree_client {
	uint64_t key;
	uint32_t bus;
	uint16_t address;
	char name[I2C_NAME_SIZE];   /* "tmp105" */
	char driver[I2C_NAME_SIZE]; /* "lm75", or empty if none is bound. */
	bool is_mux;		    /* Some bus is a channel of it. */
};

struct i2c_tree {
	struct keyed_rows buses, clients;
};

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
