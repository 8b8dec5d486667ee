// SPDX-License-Identifier: MIT
#include "agent/node/device/tracefs.h"

#include <errno.h>
#include <stdio.h>

#include "platform/fs/sysfs.h"
#include "proto/base/text.h"
#include "proto/perf/event_syntax.h"

#define MAX_FILE_BYTES (4 * MIB)

static char root[EVENT_TEXT_SIZE];

/*
 * The advice is to mount tracefs for one group. That needs no chmod, and does not open it to
 * everyone.
 */
static void hint_access(const char *path)
{
	hint("run as root, or: sudo mount -o remount,mode=750,gid=$(id -g) %s", path);
}

enum status tracefs_unreadable(const char *what, int error)
{
	say("cannot read %s in %s: %s", what, root, error_text(error));
	if (error == -EACCES)
		hint_access(root);
	return STATUS_FAILED;
}

enum status tracefs_require(void)
{
	char path[PATH_MAX];
	int error = root[0] ? 0 : tracefs_find(path);

	if (root[0] || (!error && text_copy(root, sizeof(root), path)))
		return STATUS_OK;
	if (error == -EACCES) {
		say("tracepoints are listed in %s, which this user may not read", path);
		hint_access(path);
	} else if (error == -EPERM) {
		say("tracepoints need tracefs, which is not mounted, and this user may not mount it");
		hint("run as root, or: sudo mount -t tracefs -o mode=750,gid=$(id -g) tracefs %s",
		     path);
	} else if (error == -ENODEV) {
		say("this kernel has no tracefs, and so no tracepoints");
		hint("build it with CONFIG_FTRACE=y and CONFIG_ENABLE_DEFAULT_TRACERS=y");
	} else {
		say("cannot use %s as tracefs: %s", path,
		    error_text(error ? error : -ENAMETOOLONG));
	}
	return STATUS_FAILED;
}

int tracefs_load(const char *file, char **text, size_t *bytes)
{
	char path[PATH_MAX];
	int error = path_format(path, "%s/%s", root, file);

	return error ? error : path_load(path, MAX_FILE_BYTES, text, bytes);
}

int tracepoint_load(const char *name, const char *file, char **text, size_t *bytes)
{
	const char *colon = strchr(name, ':');
	char path[PATH_MAX];
	int error =
		path_format(path, "events/%.*s/%s/%s", (int)(colon - name), name, colon + 1, file);

	return error ? error : tracefs_load(path, text, bytes);
}

static bool is_tracepoint(const char *system, const char *event)
{
	struct file_status status;
	char path[PATH_MAX];
	int error = path_format(path, "%s/events/%s/%s/id", root, system, event);

	/*
	 * A tracepoint that this user may not look at counts as present. Reading it then gives the
	 * error.
	 */
	return !error && (!(error = path_status(path, &status)) || error == -EACCES);
}

static enum status visit_system(const char *system, const char *pattern, tracepoint_visitor *visit,
				void *context)
{
	enum status status = STATUS_OK;
	char path[PATH_MAX], name[EVENT_TEXT_SIZE];
	struct folder folder;
	const char *event;

	if (path_format(path, "%s/events/%s", root, system))
		return STATUS_OK;
	if (folder_open(&folder, path) == -EACCES)
		status = tracefs_unreadable(system, -EACCES);
	while (!status && (event = folder_next(&folder)))
		if (glob_matches(pattern, event) && is_tracepoint(system, event) &&
		    (size_t)snprintf(name, sizeof(name), "%s:%s", system, event) < sizeof(name))
			status = visit(name, context);
	folder_close(&folder);
	return status;
}

enum status tracepoints_visit(const char *pattern, tracepoint_visitor *visit, void *context)
{
	const char *colon = strchr(pattern, ':'), *system;
	char path[PATH_MAX], systems[EVENT_TEXT_SIZE];
	enum status status = STATUS_OK;
	struct folder folder;

	snprintf(systems, sizeof(systems), "%.*s", (int)(colon - pattern), pattern);
	path_format(path, "%s/events", root);
	if (folder_open(&folder, path))
		status = tracefs_unreadable("the events", folder.error);
	while (!status && (system = folder_next(&folder)))
		if (glob_matches(systems, system))
			status = visit_system(system, colon + 1, visit, context);
	folder_close(&folder);
	return status;
}
