// SPDX-License-Identifier: MIT
#include "agent/node/device/devpath.h"

#include "platform/fs/device_node.h"
#include "proto/base/text.h"

#define MAX_DEPTH 32

const char *devpath_name(const char *devpath)
{
	return strrchr(devpath, '/') + 1;
}

bool devpath_has(const char *devpath, const char *file)
{
	char path[PATH_MAX];

	return !path_format(path, "%s/%s", devpath, file) && path_exists(path);
}

bool devpath_is_device(const char *devpath)
{
	return devpath_has(devpath, "uevent");
}

bool devpath_link(const char *devpath, const char *link, char name[DEVPATH_NAME_SIZE])
{
	char path[PATH_MAX];

	name[0] = '\0';
	return !path_format(path, "%s/%s", devpath, link) &&
	       link_target_name(path, name, DEVPATH_NAME_SIZE);
}

bool devpath_is(const char *devpath, const char *subsystem)
{
	char name[DEVPATH_NAME_SIZE];

	return devpath_link(devpath, "subsystem", name) && !strcmp(name, subsystem);
}

bool devpath_follow(const char *devpath, const char *link, char target[PATH_MAX])
{
	char path[PATH_MAX];

	return !path_format(path, "%s/%s", devpath, link) && !path_resolve(path, target) &&
	       devpath_is_device(target);
}

bool devpath_text(const char *devpath, const char *file, char *text, size_t text_size)
{
	char path[PATH_MAX];

	return !path_format(path, "%s/%s", devpath, file) &&
	       path_read_text(path, text, text_size) >= 0;
}

uint32_t devpath_number(const char *devpath, const char *file)
{
	char text[32];
	uint64_t value;

	if (!devpath_text(devpath, file, text, sizeof(text)) || parse_number(text, &value))
		return 0;
	return (uint32_t)value;
}

bool devpath_to_parent(char *devpath)
{
	for (char *slash; (slash = strrchr(devpath, '/')) && slash != devpath;) {
		*slash = '\0';
		if (devpath_is_device(devpath))
			return true;
	}
	return false;
}

/* Children of a class sit one folder down, as in net/eth0; no device is deeper than that. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void walk(char *devpath, devpath_visitor *visit, void *context, int depth, bool in_device)
{
	size_t length = strlen(devpath);
	struct folder folder;
	const char *name;
	char unused[1];

	folder_open(&folder, devpath);
	devpath[length] = '/';
	while (depth < MAX_DEPTH && (name = folder_next(&folder))) {
		bool is_device;

		if (!text_copy(devpath + length + 1, PATH_MAX - length - 1, name) ||
		    link_target_name(devpath, unused, sizeof(unused)))
			continue;
		is_device = devpath_is_device(devpath);
		if (is_device ? visit(devpath, context) : in_device)
			walk(devpath, visit, context, depth + 1, is_device);
	}
	devpath[length] = '\0';
	folder_close(&folder);
}

void devpath_walk(char devpath[PATH_MAX], devpath_visitor *visit, void *context)
{
	walk(devpath, visit, context, 0, true);
}
