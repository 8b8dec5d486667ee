// SPDX-License-Identifier: MIT
#include "agent/base/confine.h"

#include <errno.h>
#include <stdatomic.h>

#include "agent/base/line_reader.h"
#include "proto/base/text.h"

#define PASSWORD_FILE "/etc/passwd"

/* Takes "uid:gid". All ones would mean "unchanged" to the kernel. */
static bool take_ids(const char **text, struct user *user)
{
	uint64_t uid, gid;

	if (take_number(text, 10, &uid) || *(*text)++ != ':' || take_number(text, 10, &gid) ||
	    uid >= UINT32_MAX || gid >= UINT32_MAX)
		return false;
	user->uid = (uint32_t)uid;
	user->gid = (uint32_t)gid;
	return true;
}

/* Its lines are "name:password:uid:gid:...". */
static bool look_up(const char *text, struct user *user)
{
	uint64_t uid;
	bool by_number = !parse_number(text, &uid), found = false;
	struct line_reader lines;
	char *line;

	line_reader_open(&lines, PASSWORD_FILE);
	while (!found && (line = line_reader_next(&lines))) {
		const char *name = strsep(&line, ":"), *ids;

		strsep(&line, ":");
		ids = line;
		found = ids && take_ids(&ids, user) &&
			(by_number ? user->uid == uid : !strcmp(name, text));
	}
	line_reader_close(&lines);
	return found;
}

enum status option_user(const struct option *option, const char *text, void *field)
{
	struct user *user = field;
	const char *rest = text;

	user->name = text;
	if ((take_ids(&rest, user) && !*rest) || look_up(text, user))
		return STATUS_OK;
	return misuse("--%s: there is no user \"%s\" in " PASSWORD_FILE
		      "; give one that is, or UID:GID",
		      option->name, text);
}

enum status drop_privileges(const struct user *user, uint64_t kept_capabilities)
{
	int error = privilege_drop(user, kept_capabilities);

	if (error && user->name)
		return fail("cannot become the user %s: %s; start as root, or leave out --user",
			    user->name, error_text(error));
	return error ? fail("cannot drop privileges: %s", error_text(error)) : STATUS_OK;
}

/* Before Linux 5.8, and in Debian's kernels above paranoia 2, only CAP_SYS_ADMIN opens an event. */
static uint64_t capabilities_to_reopen(void)
{
	bool perfmon_is_enough = has_capability(CAPABILITY_PERFMON) &&
				 (kernel_setting("perf_event_paranoid", 0) <= 2 ||
				  !has_capability(CAPABILITY_SYS_ADMIN));

	return CAPABILITY_BIT(CAPABILITY_IPC_LOCK) |
	       CAPABILITY_BIT(perfmon_is_enough ? CAPABILITY_PERFMON : CAPABILITY_SYS_ADMIN);
}

enum status confine_thread(const struct user *user, const struct confinement *confinement)
{
	static atomic_bool said;
	unsigned int needs = confinement->needs;
	int error = 0;

	if (drop_privileges(user, needs & NEED_REOPEN ? capabilities_to_reopen() : 0))
		return STATUS_FAILED;
	if (needs & NEED_FILES)
		error = privilege_confine_files(confinement->folder, NULL);
	/* A folder that this user cannot reach is one that it cannot change either. */
	if (error == -EACCES)
		needs &= ~(unsigned int)NEED_FILES;
	else if (error && error != -EOPNOTSUPP)
		return fail("cannot keep to the folder %s: %s", confinement->folder,
			    error_text(error));
	error = syscall_filter_enter(needs);
	if (error && !atomic_exchange(&said, true))
		say("running with no system call filter, which this kernel refused: %s",
		    error_text(error));
	return STATUS_OK;
}
