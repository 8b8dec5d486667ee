// SPDX-License-Identifier: MIT
#include "agent/desk/base/i2c_tree.h"

#include "proto/base/text.h"

#define MAX_ROWS      65536 /* Of buses, and of clients. */
#define MAX_MUX_DEPTH 16

struct entry {
	char id[I2C_NAME_SIZE], name[I2C_NAME_SIZE], driver[I2C_NAME_SIZE];
};

static void take_name(struct cursor *cursor, char name[I2C_NAME_SIZE])
{
	take_text(cursor, name, I2C_NAME_SIZE);
	for (char *at = name; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
}

/* Reads the words, and then a number up to most. */
static bool take_after(const char **text, const char *words, unsigned int base, uint32_t most,
		       uint32_t *number)
{
	uint64_t value;

	if (!starts_with(*text, words))
		return false;
	*text += strlen(words);
	if (take_number(text, base, &value) || value > most)
		return false;
	*number = (uint32_t)value;
	return true;
}

/* "4-0070". ACPI's clients, such as "i2c-PNP0C50:00", do not show their address. */
static bool parse_client(const char *text, uint32_t *bus, uint32_t *address)
{
	return take_after(&text, "", 10, INT32_MAX, bus) &&
	       take_after(&text, "-", 16, UINT16_MAX, address) && !*text;
}

/* The kernel's i2c-mux.c names every channel like "i2c-4-mux (chan_id 2)". */
static void add_bus(struct i2c_tree *tree, uint32_t number, const struct entry *entry)
{
	struct i2c_tree_bus *bus = keyed_rows_get(&tree->buses, number);
	const char *at = entry->name;

	if (!bus)
		return;
	text_copy(bus->name, sizeof(bus->name), entry->name);
	bus->is_channel = take_after(&at, "i2c-", 10, INT32_MAX, &bus->parent) &&
			  starts_with(at, "-mux (chan_id ");
}

static void add_client(struct i2c_tree *tree, uint32_t bus, uint16_t address,
		       const struct entry *entry)
{
	struct i2c_tree_client *client =
		keyed_rows_get(&tree->clients, i2c_device_key(bus, address));

	if (!client)
		return;
	client->bus = bus;
	client->address = address;
	text_copy(client->name, sizeof(client->name), entry->name);
	text_copy(client->driver, sizeof(client->driver), entry->driver);
}

static void add_entry(struct i2c_tree *tree, const struct entry *entry)
{
	const char *at = entry->id;
	uint32_t bus, address;

	if (take_after(&at, "i2c-", 10, INT32_MAX, &bus) && !*at)
		add_bus(tree, bus, entry);
	else if (parse_client(entry->id, &bus, &address))
		add_client(tree, bus, (uint16_t)address, entry);
}

enum status i2c_tree_load(struct i2c_tree *tree, const struct capture *capture)
{
	struct cursor cursor = cursor_over(description_find(&capture->description, SECTION_I2C, 0));

	tree->buses = KEYED_ROWS(struct i2c_tree_bus, MAX_ROWS);
	tree->clients = KEYED_ROWS(struct i2c_tree_client, MAX_ROWS);
	while (cursor.left) {
		struct entry entry;

		take_name(&cursor, entry.id);
		take_name(&cursor, entry.name);
		take_name(&cursor, entry.driver);
		if (cursor.overrun)
			break;
		add_entry(tree, &entry);
	}
	if (tree->buses.out_of_memory || tree->clients.out_of_memory)
		return fail("out of memory");
	return STATUS_OK;
}

void i2c_tree_free(struct i2c_tree *tree)
{
	keyed_rows_free(&tree->buses);
	keyed_rows_free(&tree->clients);
}

const struct i2c_tree_bus *i2c_tree_bus(const struct i2c_tree *tree, uint32_t bus)
{
	return keyed_rows_find(&tree->buses, bus);
}

const struct i2c_tree_client *i2c_tree_client(const struct i2c_tree *tree, uint32_t bus,
					      uint16_t address)
{
	return keyed_rows_find(&tree->clients, i2c_device_key(bus, address));
}

/* The bound on the depth ends a loop in a damaged tree. */
uint32_t i2c_tree_root(const struct i2c_tree *tree, uint32_t bus)
{
	for (int depth = 0; depth < MAX_MUX_DEPTH; depth++) {
		const struct i2c_tree_bus *found = i2c_tree_bus(tree, bus);

		if (!found || !found->is_channel)
			break;
		bus = found->parent;
	}
	return bus;
}
