// SPDX-License-Identifier: MIT
#include "agent/desk/collector/confine.h"

#include <errno.h>

#include "agent/base/confine.h"
#include "platform/fs/folder.h"

#define KEY_FILES	4
#define MAX_KEY_FOLDERS (2 * KEY_FILES) /* Where each is named, and where its links lead. */

/* Whole folders stay readable, since renewing a key replaces its file with a new one. */
struct key_folders {
	char paths[MAX_KEY_FOLDERS][PATH_MAX];
	const char *list[MAX_KEY_FOLDERS + 1];
	size_t count;
};

static void add_folder_of(struct key_folders *folders, const char *file)
{
	char *folder = folders->paths[folders->count];

	if (!path_parent(folder, file))
		folders->list[folders->count++] = folder;
}

static void add_key_file(struct key_folders *folders, const char *path)
{
	char resolved[PATH_MAX];
	struct file_status status;
	int error = path_status(path, &status), fd;

	if (!error && status.type != FILE_REGULAR)
		return;
	if (!error) {
		add_folder_of(folders, path);
		if (!path_resolve(path, resolved))
			add_folder_of(folders, resolved);
	}
	fd = error ? error : file_open_still_regular(path, &status);
	if (fd < 0)
		say("SIGHUP will fail while this user cannot read %s: %s", path, error_text(fd));
	file_close(&fd);
}

static int confine_files(const struct collector_settings *settings)
{
	const struct credential_paths *paths = &settings->credentials;
	const char *files[KEY_FILES] = { paths->ca, paths->cert, paths->key, settings->crl };
	struct key_folders folders = { 0 };

	for (size_t i = 0; i < KEY_FILES; i++)
		if (files[i])
			add_key_file(&folders, files[i]);
	return privilege_confine_files(settings->dir, folders.list);
}

enum status confine_collector(const struct collector_settings *settings)
{
	const struct user *user = &settings->user;
	int error;

	/* Root expects to use a store and keys that another user owns. */
	if (drop_privileges(user, user->name ? 0 : CAPABILITY_BIT(CAPABILITY_DAC_OVERRIDE)))
		return STATUS_FAILED;
	error = folder_make(settings->dir);
	if (!error)
		error = folder_check_writable(settings->dir);
	if (error) {
		say("cannot use %s as a store: %s", settings->dir, error_text(error));
		if (error == -EACCES && user->name)
			hint("make the folder, and give it to the user %s with chown -R",
			     user->name);
		return STATUS_FAILED;
	}
	error = confine_files(settings);
	if (error == -EOPNOTSUPP)
		say("this kernel has no Landlock, so only file permissions keep the collector to %s",
		    settings->dir);
	else if (error)
		return fail("cannot keep to the folder %s: %s", settings->dir, error_text(error));
	return STATUS_OK;
}
