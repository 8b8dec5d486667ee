// SPDX-License-Identifier: MIT
#include "agent/node/device/sysfs_device.h"

#include "platform/fs/device_node.h"
#include "proto/base/text.h"

#define MAX_DEPTH 32

const char *node_name(const char *node)
{
	return strrchr(node, '/') + 1;
}

bool node_has(const char *node, const char *file)
{
	char path[PATH_MAX];

	return !path_format(path, "%s/%s", node, file) && path_exists(path);
}

bool node_is_device(const char *node)
{
	return node_has(node, "uevent");
}

bool node_link(const char *node, const char *link, char name[NODE_NAME_SIZE])
{
	char path[PATH_MAX];

	name[0] = '\0';
	return !path_format(path, "%s/%s", node, link) &&
	       link_target_name(path, name, NODE_NAME_SIZE);
}

bool node_is(const char *node, const char *subsystem)
{
	char name[NODE_NAME_SIZE];

	return node_link(node, "subsystem", name) && !strcmp(name, subsystem);
}

bool node_follow(const char *node, const char *link, char target[PATH_MAX])
{
	char path[PATH_MAX];

	return !path_format(path, "%s/%s", node, link) && !path_resolve(path, target) &&
	       node_is_device(target);
}

uint32_t node_number(const char *node, const char *file)
{
	char path[PATH_MAX], text[32];
	uint64_t value;

	if (path_format(path, "%s/%s", node, file) ||
	    path_read_text(path, text, sizeof(text)) < 0 || parse_number(text, &value))
		return 0;
	return (uint32_t)value;
}

bool node_to_parent(char *node)
{
	for (char *slash; (slash = strrchr(node, '/')) && slash != node;) {
		*slash = '\0';
		if (node_is_device(node))
			return true;
	}
	return false;
}

/* Children of a class sit one folder down, as in net/eth0; no device is deeper than that. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void walk(char *node, node_visitor *visit, void *context, int depth, bool in_device)
{
	size_t length = strlen(node);
	struct folder folder;
	const char *name;
	char unused[1];

	folder_open(&folder, node);
	node[length] = '/';
	while (depth < MAX_DEPTH && (name = folder_next(&folder))) {
		bool is_device;

		if (!text_copy(node + length + 1, PATH_MAX - length - 1, name) ||
		    link_target_name(node, unused, sizeof(unused)))
			continue;
		is_device = node_is_device(node);
		if (is_device ? visit(node, context) : in_device)
			walk(node, visit, context, depth + 1, is_device);
	}
	node[length] = '\0';
	folder_close(&folder);
}

void node_walk(char node[PATH_MAX], node_visitor *visit, void *context)
{
	walk(node, visit, context, 0, true);
}
