// SPDX-License-Identifier: MIT
#include "platform/sandbox/privilege.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"

/* The libc wrappers would signal every other thread to do the same, which a filter may refuse. */
#ifdef SYS_setresuid32
#define ID_CALL(name) SYS_##name##32
#else
#define ID_CALL(name) SYS_##name
#endif

#define FS_TRUNCATE	  ((uint64_t)1 << 14)
#define FS_TRUNCATE_SINCE 3 /* Landlock's version. */
#define FS_FIRST_VERSION  ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define FS_READING	  (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define FS_KEEPING                                                                                \
	(FS_READING | FS_TRUNCATE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | \
	 LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |                           \
	 LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_MAKE_SOCK)

static int become(const struct user *user)
{
	if (!user->name || (user->uid == geteuid() && user->gid == getegid()))
		return 0;
	prctl(PR_SET_KEEPCAPS, 1ul, 0ul, 0ul, 0ul);
	if (syscall(ID_CALL(setgroups), 0, NULL) ||
	    syscall(ID_CALL(setresgid), user->gid, user->gid, user->gid) ||
	    syscall(ID_CALL(setresuid), user->uid, user->uid, user->uid))
		return -errno;
	return 0;
}

static int keep_capabilities(uint64_t kept)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (syscall(SYS_capget, &header, sets))
		return -errno;
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++, kept >>= 32) {
		sets[i].permitted &= (uint32_t)kept;
		sets[i].effective = sets[i].permitted;
		sets[i].inheritable = 0;
	}
	return result_of(syscall(SYS_capset, &header, sets));
}

int privilege_drop(const struct user *user, uint64_t kept_capabilities)
{
	unsigned long capability = 0;
	int error;

	/* The loop ends past the last capability, or at once for a user who may not shrink the set.
	 */
	while (!prctl(PR_CAPBSET_DROP, capability, 0ul, 0ul, 0ul))
		capability++;
	error = become(user);
	if (!error)
		error = keep_capabilities(kept_capabilities);
	return error ? error : result_of(prctl(PR_SET_NO_NEW_PRIVS, 1ul, 0ul, 0ul, 0ul));
}

static int allow_beneath(int ruleset, const char *path, uint64_t access)
{
	int fd = result_of(open(path, O_PATH | O_CLOEXEC)), error;
	struct landlock_path_beneath_attr rule = { .allowed_access = access, .parent_fd = fd };

	if (fd < 0)
		return fd;
	error = result_of(
		syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
	file_close(&fd);
	return error;
}

int privilege_confine_files(const char *writable, const char *const *readable)
{
	long version =
		syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct landlock_ruleset_attr handled = { .handled_access_fs = FS_FIRST_VERSION };
	int ruleset, error;

	if (version < 1)
		return -EOPNOTSUPP;
	handled.handled_access_fs |= version >= FS_TRUNCATE_SINCE ? FS_TRUNCATE : 0;
	handled.handled_access_fs &= readable ? UINT64_MAX : ~FS_READING;
	ruleset = result_of(syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0));
	if (ruleset < 0)
		return ruleset;
	error = allow_beneath(ruleset, writable, FS_KEEPING & handled.handled_access_fs);
	for (; !error && readable && *readable; readable++)
		error = allow_beneath(ruleset, *readable, FS_READING);
	if (!error)
		error = result_of(syscall(SYS_landlock_restrict_self, ruleset, 0));
	file_close(&ruleset);
	return error;
}
