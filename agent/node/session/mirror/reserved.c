// SPDX-License-Identifier: MIT
/*
 * --ring-file reserved:NAME. The address comes from the device tree alone, and only from a node
 * that was made for us, since /dev/mem would write to any memory and to any device's registers.
 */
#include <errno.h>

#include "agent/node/session/mirror/flight_mirror.h"
#include "platform/fs/folder.h"
#include "platform/process/memory.h"

#define NODES	   "/sys/firmware/devicetree/base/reserved-memory"
#define OWN_PREFIX "auxtap"
#define CELL_BYTES sizeof(uint32_t)
#define MOST_CELLS 2

struct search {
	const char *name;
	char node[PATH_MAX];
	char others[256];
	size_t matches;
};

/* A string, or up to two numbers. It is padded with zeros. */
struct property {
	char value[8 * CELL_BYTES];
	ssize_t bytes; /* Negative if there is none. */
};

static struct property property_of(const char *node, const char *name)
{
	struct property property = { .bytes = -1 };
	char path[PATH_MAX];
	int fd = path_format(path, "%s/%s", node, name) ? -1 : file_open(path);

	if (fd >= 0)
		property.bytes = file_read(fd, property.value, sizeof(property.value) - 1);
	file_close(&fd);
	return property;
}

/* Numbers are big-endian. */
static uint64_t number_in(const struct property *property, size_t first_cell, size_t cells)
{
	uint64_t number = 0;

	for (size_t i = 0; i < cells * CELL_BYTES; i++)
		number = number << CHAR_BIT | (uint8_t)property->value[first_cell * CELL_BYTES + i];
	return number;
}

/* Returns 0 for a count that we cannot use. */
static size_t count_cells(const char *name)
{
	struct property property = property_of(NODES, name);
	uint64_t cells = number_in(&property, 0, 1);

	return cells <= MOST_CELLS ? (size_t)cells : 0;
}

/* A node goes by its name with or without the address after the @. */
static void see_node(void *context, const char *path, const char *name)
{
	struct search *search = context;
	size_t length = strlen(search->name);

	if (starts_with(name, OWN_PREFIX))
		list_append(search->others, sizeof(search->others), name);
	if (starts_with(name, search->name) && (!name[length] || name[length] == '@')) {
		text_copy(search->node, sizeof(search->node), path);
		search->matches++;
	}
}

static enum status find_node(const char *path, struct search *search)
{
	if (!starts_with(search->name, OWN_PREFIX))
		return misuse(
			"--ring-file: got \"%s\", expected the name of a node of reserved memory that begins with " OWN_PREFIX,
			path);
	folder_visit(NODES, see_node, search);
	if (search->matches == 1)
		return STATUS_OK;
	mirror_refuse(path, search->matches
				    ? "several nodes have that name"
				    : "the device tree has no such node in /reserved-memory");
	if (search->others[0])
		hint("name one of %s", search->others);
	else
		hint("add one, with reg and no-map");
	return STATUS_FAILED;
}

/* Returns why the kernel or a driver may be using the node's memory, or NULL. */
static const char *other_use(const char *node)
{
	struct property status = property_of(node, "status"),
			driver = property_of(node, "compatible");

	if (property_of(node, "no-map").bytes < 0 || property_of(node, "reusable").bytes >= 0)
		return "its node needs no-map, and must not be reusable";
	if (status.bytes >= 0 && strcmp(status.value, "okay") != 0 &&
	    strcmp(status.value, "ok") != 0)
		return "its node is disabled, so the kernel has not reserved it";
	if (driver.bytes >= 0 && !starts_with(driver.value, OWN_PREFIX))
		return "its node has a compatible, so a driver may be using it";
	return NULL;
}

static enum status explain(const char *path, int error)
{
	if (error == -EBUSY)
		return mirror_refuse(path, "another agent has it");
	say("--ring-file: cannot map %s through " PHYSICAL_MEMORY_PATH ": %s", path,
	    error_text(error));
	hint("it takes root with CAP_SYS_RAWIO, a kernel with CONFIG_DEVMEM and no lockdown, and on ASPEED mem.devmem=1");
	return STATUS_FAILED;
}

static enum status open_reserved(struct lasting_memory *memory, const char *path, bool force)
{
	struct search search = { .name = path + strlen(MIRROR_RESERVED_PREFIX) };
	size_t address_cells = count_cells("#address-cells"),
	       size_cells = count_cells("#size-cells");
	enum status status = find_node(path, &search);
	uint64_t address, bytes;
	struct property reg;
	const char *why;
	int error;

	(void)force;
	if (status)
		return status;
	why = other_use(search.node);
	if (why)
		return mirror_refuse(path, why);
	reg = property_of(search.node, "reg");
	address = number_in(&reg, 0, address_cells);
	bytes = number_in(&reg, address_cells, size_cells);
	if (!address_cells || (size_t)reg.bytes != (address_cells + size_cells) * CELL_BYTES ||
	    !bytes || bytes > SIZE_MAX / 4 || (address | bytes) % memory_page_bytes())
		return mirror_refuse(path, "its node needs a reg with one range of whole pages");
	error = lasting_memory_open_range(memory, address, (size_t)bytes);
	return error ? explain(path, error) : STATUS_OK;
}

static bool takes(const char *path)
{
	return starts_with(path, MIRROR_RESERVED_PREFIX);
}

const struct mirror_row reserved_mirror = { takes, open_reserved, &flight_mirror_ops };
