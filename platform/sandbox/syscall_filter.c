// SPDX-License-Identifier: MIT
#include "platform/sandbox/syscall_filter.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "platform/base/result.h"
#include "proto/base/bytes.h"

#define ALWAYS		   0
#define WRITING		   (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)
#define IOCTL_TYPE	   0xff00
#define PERF_IOCTLS	   ('$' << 8)
#define MOST_STEPS_OF_RULE 6
#define CLOCK_GETTIME_32   263 /* On ARM, before Linux 5.1. Each libc has another name for it. */

/* Allows a call, to a thread with that need, if (argument & mask) == value. */
struct rule {
	uint16_t call;
	uint8_t need, argument;
	uint32_t mask, value;
};

#define ALLOW(need, call)                 \
	{                                 \
		SYS_##call, need, 0, 0, 0 \
	}
#define ALLOW_IF(need, call, argument, mask, value)     \
	{                                               \
		SYS_##call, need, argument, mask, value \
	}

/* clang-format off */
static const struct rule rules[] = {
	/* The busiest come first. */
	ALLOW(ALWAYS, read), ALLOW(ALWAYS, write), ALLOW(ALWAYS, ppoll),
	ALLOW(ALWAYS, sendto), ALLOW(ALWAYS, recvfrom),
	ALLOW(ALWAYS, pread64), ALLOW(ALWAYS, pwrite64), ALLOW(ALWAYS, writev),
	ALLOW(ALWAYS, fdatasync), ALLOW(ALWAYS, fsync), ALLOW(ALWAYS, shutdown), ALLOW(ALWAYS, close),
	ALLOW(ALWAYS, futex), ALLOW(ALWAYS, getrandom), ALLOW(ALWAYS, getpid),
	ALLOW(ALWAYS, munmap), ALLOW(ALWAYS, madvise), ALLOW(ALWAYS, brk),
	ALLOW(ALWAYS, rt_sigprocmask), ALLOW(ALWAYS, rt_sigreturn), ALLOW(ALWAYS, restart_syscall),
	ALLOW(ALWAYS, wait4), ALLOW(ALWAYS, exit), ALLOW(ALWAYS, exit_group),
	ALLOW(ALWAYS, statx), ALLOW(ALWAYS, getdents64), ALLOW(ALWAYS, capget),
	ALLOW_IF(ALWAYS, openat, 2, WRITING, 0),
	ALLOW_IF(ALWAYS, ioctl, 1, UINT32_MAX, TIOCGWINSZ),
	ALLOW_IF(ALWAYS, ioctl, 1, UINT32_MAX, TCGETS),

	ALLOW_IF(NEED_TERMINAL, ioctl, 1, UINT32_MAX, TCSETS),
	ALLOW_IF(NEED_TERMINAL, ioctl, 1, UINT32_MAX, TCSETSW),

	ALLOW_IF(NEED_EVENTS, ioctl, 1, IOCTL_TYPE, PERF_IOCTLS),
	ALLOW_IF(NEED_EVENTS, prctl, 0, UINT32_MAX, PR_GET_NAME),
	ALLOW_IF(NEED_EVENTS, prctl, 0, UINT32_MAX, PR_SET_NAME),
	ALLOW(NEED_EVENTS, pidfd_open), /* To find a traced process in a foreign /proc. */
	ALLOW(NEED_REOPEN, perf_event_open),

	ALLOW_IF(NEED_NETWORK, socket, 0, UINT32_MAX, AF_INET),
	ALLOW_IF(NEED_NETWORK, socket, 0, UINT32_MAX, AF_INET6),
	ALLOW(NEED_NETWORK, connect), ALLOW(NEED_NETWORK, getsockopt), ALLOW(NEED_NETWORK, setsockopt),

	ALLOW(NEED_ACCEPT, accept4),

	ALLOW(NEED_FILES, openat), ALLOW(NEED_FILES, unlinkat), ALLOW(NEED_FILES, flock),
	ALLOW(NEED_FILES, renameat), ALLOW(NEED_FILES, renameat2),

#ifdef SYS_open /* arm64 has only the later forms of these. */
	ALLOW(ALWAYS, poll), ALLOW_IF(ALWAYS, open, 1, WRITING, 0),
	ALLOW(NEED_FILES, open), ALLOW(NEED_FILES, rename), ALLOW(NEED_FILES, unlink),
#endif
#ifdef __x86_64__
	ALLOW(ALWAYS, stat), ALLOW(ALWAYS, lstat),
#endif
#ifdef __arm__
	ALLOW(ALWAYS, clock_gettime64), ALLOW(ALWAYS, ppoll_time64), ALLOW(ALWAYS, futex_time64),
	{ CLOCK_GETTIME_32, ALWAYS, 0, 0, 0 },
	ALLOW(ALWAYS, _llseek), ALLOW(ALWAYS, ftruncate64),
	ALLOW(ALWAYS, fstat64), ALLOW(ALWAYS, fstatat64), ALLOW(ALWAYS, stat64), ALLOW(ALWAYS, lstat64),
	ALLOW_IF(ALWAYS, fcntl64, 1, ~(uint32_t)(F_GETFD | F_SETFD), 0),
	ALLOW_IF(ALWAYS, fcntl64, 1, UINT32_MAX, F_SETFL),
	ALLOW_IF(NEED_REOPEN, mmap2, 2, PROT_EXEC, 0),
#else
	ALLOW(ALWAYS, clock_gettime), ALLOW(ALWAYS, lseek), ALLOW(ALWAYS, ftruncate),
	ALLOW(ALWAYS, fstat), ALLOW(ALWAYS, newfstatat),
	ALLOW_IF(ALWAYS, fcntl, 1, ~(uint32_t)(F_GETFD | F_SETFD), 0),
	ALLOW_IF(ALWAYS, fcntl, 1, UINT32_MAX, F_SETFL),
	ALLOW_IF(NEED_REOPEN, mmap, 2, PROT_EXEC, 0),
#endif

#ifndef AUXTAP_MUSL_VERSION /* A system's Mbed TLS uses the heap, and glibc makes other calls. */
	ALLOW_IF(NEED_NETWORK, mprotect, 2, PROT_EXEC, 0),
#ifdef __arm__
	ALLOW_IF(NEED_NETWORK, mmap2, 2, PROT_EXEC, 0), ALLOW(ALWAYS, send), ALLOW(ALWAYS, recv),
#else
	ALLOW_IF(NEED_NETWORK, mmap, 2, PROT_EXEC, 0),
#endif
#endif
};
/* clang-format on */

#if defined(__x86_64__)
#define OWN_ABI AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ABI AUDIT_ARCH_AARCH64
#elif defined(__arm__)
#define OWN_ABI AUDIT_ARCH_ARM
#else
#error "list this architecture's system calls above"
#endif

struct program {
	struct sock_filter steps[(ARRAY_SIZE(rules) + 1) * MOST_STEPS_OF_RULE];
	uint16_t length;
};

static void add(struct program *program, uint16_t code, size_t operand, uint8_t skip_if_unequal)
{
	program->steps[program->length++] =
		(struct sock_filter){ code, 0, skip_if_unequal, (uint32_t)operand };
}

static void load(struct program *program, size_t offset)
{
	add(program, BPF_LD | BPF_W | BPF_ABS, offset, 0);
}

static void add_rule(struct program *program, const struct rule *rule)
{
	load(program, offsetof(struct seccomp_data, nr));
	add(program, BPF_JMP | BPF_JEQ | BPF_K, rule->call, rule->mask ? 4 : 1);
	if (rule->mask) {
		load(program,
		     offsetof(struct seccomp_data, args) + rule->argument * sizeof(uint64_t));
		add(program, BPF_ALU | BPF_AND | BPF_K, rule->mask, 0);
		add(program, BPF_JMP | BPF_JEQ | BPF_K, rule->value, 1);
	}
	add(program, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
}

/* A refused call fails and does not kill the process, so the capture can still be saved. */
int syscall_filter_enter(unsigned int needs)
{
	struct program program = { .length = 0 };

	load(&program, offsetof(struct seccomp_data, arch));
	program.steps[program.length++] =
		(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ABI, 1, 0);
	add(&program, BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS, 0);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i].need == ALWAYS || rules[i].need & needs)
			add_rule(&program, &rules[i]);
	add(&program, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM, 0);
	return result_of(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			       &(struct sock_fprog){ program.length, program.steps }));
}
