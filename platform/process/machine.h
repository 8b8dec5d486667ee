/* SPDX-License-Identifier: MIT */
/* What this machine is, and what this process may do on it. */
#ifndef AUXTAP_PLATFORM_PROCESS_MACHINE_H
#define AUXTAP_PLATFORM_PROCESS_MACHINE_H

#include "proto/base/cpu_set.h"
#include "proto/format/section.h"

enum capability {
	CAPABILITY_DAC_OVERRIDE = 1,
	CAPABILITY_IPC_LOCK = 14,
	CAPABILITY_SYS_ADMIN = 21,
	CAPABILITY_PERFMON = 38,
};

#define BOOT_ID_PATH	"/proc/sys/kernel/random/boot_id"
#define MACHINE_ID_PATH "/etc/machine-id"
#define MACHINE_ID_SIZE 33

/*
 * The machine id, as 32 hexadecimal digits in lower case. On an error it is empty: -ENODATA if none
 * has been given out yet, -EBADMSG if the file holds something else, or what reading it returned.
 */
int machine_id(char id[MACHINE_ID_SIZE]);
/* Sets the identity's host, kernel and arch. */
void machine_names(struct identity *identity);
bool kernel_at_least(unsigned int major, unsigned int minor);
/* In perf's form: "GenuineIntel,6,85,4", or the MIDR on Arm. Empty where there is none. */
void machine_cpu_id(int cpu, char *text, size_t text_size);
/* The ELF image that the kernel maps into processes of our width. Empty if it has none. */
struct span machine_vdso(void);
/* The counter that Intel PT stamps its trace with, or 0 on other CPUs. */
uint64_t machine_timestamp_counter(void);
/* That counter's ticks for each of the crystal's. 0 over 0 where the CPU does not say. */
struct crystal_ratio {
	uint32_t numerator, denominator;
};
struct crystal_ratio machine_crystal_ratio(void);
/* The Meltdown mitigation, with which tracers that write to kernel addresses cannot work. */
bool kernel_isolates_page_tables(void);
/* Whether this is an arm64 CPU with SVE, which the kernel has enabled. */
bool machine_has_sve(void);
void machine_online_cpus(struct cpu_set *cpus);

/* A number in /proc/sys/kernel, or fallback. */
int64_t kernel_setting(const char *name, int64_t fallback);

/* Where this program is, even below a folder that the user may not search. */
int program_path(char *path, size_t path_size);
bool in_user_namespace(void);
bool under_seccomp_filter(void);
/* By the ptrace rule, which perf events follow too. */
bool may_inspect_process(int pid);
/* False in a user namespace, whose capabilities count for nothing with perf events. */
bool has_capability(enum capability capability);
uint64_t locked_memory_limit(void);

#endif
