// SPDX-License-Identifier: MIT
#include "platform/fs/sysfs.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>

#include "platform/base/result.h"
#include "platform/fs/mount_table.h"
#include "proto/base/text.h"

#define ATTRIBUTE_BYTES 4096

/* Builds path from the enclosing function's format and arguments. */
#define FORMAT_PATH(path, format)                    \
	do {                                         \
		va_list arguments;                   \
		va_start(arguments, format);         \
		below_root(path, format, arguments); \
		va_end(arguments);                   \
	} while (0)

bool sysfs_moved(void)
{
	const char *root = getenv("SYSFS_PATH");

	return root && *root;
}

const char *sysfs_root(void)
{
	return sysfs_moved() ? getenv("SYSFS_PATH") : "/sys";
}

/* A path that is too long comes out empty, and so is not found. */
static void below_root(char path[PATH_MAX], const char *format, va_list arguments)
{
	size_t used = (size_t)snprintf(path, PATH_MAX, "%s/", sysfs_root());

	if (used >= PATH_MAX ||
	    (size_t)vsnprintf(path + used, PATH_MAX - used, format, arguments) >= PATH_MAX - used)
		path[0] = '\0';
}

bool sysfs_has(const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return path_exists(path);
}

int sysfs_text(char *text, size_t text_size, const char *format, ...)
{
	char path[PATH_MAX];
	int length;

	FORMAT_PATH(path, format);
	length = path_read_text(path, text, text_size);
	return MIN(length, 0);
}

int sysfs_number(uint64_t *value, const char *format, ...)
{
	char path[PATH_MAX], text[32];
	int length;

	FORMAT_PATH(path, format);
	length = path_read_text(path, text, sizeof(text));
	return length < 0 ? length : parse_number(text, value);
}

int sysfs_cpus(struct cpu_set *cpus, const char *format, ...)
{
	char path[PATH_MAX], text[ATTRIBUTE_BYTES];
	int length;

	FORMAT_PATH(path, format);
	length = path_read_text(path, text, sizeof(text));
	return length < 0 ? length : cpu_set_parse(cpus, text);
}

int sysfs_folder(struct folder *folder, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return folder_open(folder, path);
}

bool sysfs_find_device(const char *bus, const char *alias, char *device, size_t device_size)
{
	struct folder devices;
	const char *name;
	char text[512];

	sysfs_folder(&devices, "bus/%s/devices", bus);
	while ((name = folder_next(&devices)))
		if (!sysfs_text(text, sizeof(text), "bus/%s/devices/%s/modalias", bus, name) &&
		    strstr(text, alias) && text_copy(device, device_size, name))
			break;
	folder_close(&devices);
	return name;
}

static int try_tracefs(char path[PATH_MAX], const char *place)
{
	struct file_status status;
	int error = path_format(path, "%s/events", place);

	if (!error)
		error = path_status(path, &status);
	text_copy(path, PATH_MAX, place);
	return error;
}

static int try_mounts(char path[PATH_MAX])
{
	struct mount_table mounts;
	int error = -ENOENT;

	mount_table_open(&mounts);
	while (error == -ENOENT && mount_table_next(&mounts))
		if (!strcmp(mounts.type, "tracefs"))
			error = try_tracefs(path, mounts.place);
	mount_table_close(&mounts);
	return error;
}

int tracefs_find(char path[PATH_MAX])
{
	const char *moved = getenv("TRACEFS_PATH");
	int error;

	if (moved && *moved)
		return try_tracefs(path, moved);
	error = try_tracefs(path, TRACEFS_USUAL_PLACE);
	if (error == -ENOENT)
		error = try_mounts(path);
	if (error != -ENOENT)
		return error;
	text_copy(path, PATH_MAX, TRACEFS_USUAL_PLACE);
	if (mount("tracefs", path, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return errno == ENOENT || errno == ENODEV ? -ENODEV : -EPERM;
	return try_tracefs(path, TRACEFS_USUAL_PLACE);
}
