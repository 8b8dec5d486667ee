// SPDX-License-Identifier: MIT
#include "platform/process/machine.h"

#include <ctype.h>
#include <errno.h>
#include <link.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "platform/base/limits.h"
#include "platform/fs/procfs.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"

int machine_id(char id[MACHINE_ID_SIZE])
{
	char text[2 * MACHINE_ID_SIZE];
	int length = path_read_text(MACHINE_ID_PATH, text, sizeof(text));

	id[0] = '\0';
	if (length < 0)
		return length == -EFBIG ? -EBADMSG : length;
	/* An image leaves the file empty, and systemd writes this word during the first boot. */
	if (strspn(text, "0") == (size_t)length || !strcmp(text, "uninitialized"))
		return -ENODATA;
	if (length != MACHINE_ID_SIZE - 1 ||
	    strspn(text, "0123456789abcdefABCDEF") != (size_t)length)
		return -EBADMSG;
	for (int i = 0; i <= length; i++)
		id[i] = (char)tolower(text[i]);
	return 0;
}

void machine_names(struct identity *identity)
{
	struct utsname names = { 0 };

	uname(&names);
	text_copy(identity->host, sizeof(identity->host), names.nodename);
	text_copy(identity->kernel, sizeof(identity->kernel), names.release);
	text_copy(identity->arch, sizeof(identity->arch), names.machine);
}

bool kernel_at_least(unsigned int major, unsigned int minor)
{
	struct utsname names = { 0 };
	const char *text = names.release;
	uint64_t has_major = 0, has_minor = 0;

	uname(&names);
	if (!take_number(&text, 10, &has_major) && *text++ == '.')
		take_number(&text, 10, &has_minor);
	return has_major != major ? has_major > major : has_minor >= minor;
}

#ifdef __x86_64__
#include <cpuid.h>

void machine_cpu_id(int cpu, char *text, size_t text_size)
{
	unsigned int vendor[3], signature, unused, family, model;

	(void)cpu; /* All cores give the same id, even on a hybrid CPU. */
	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused, unused, unused);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	if (family >= 6)
		model += (signature >> 16 & 0xf) << 4;
	snprintf(text, text_size, "%.12s,%u,%u,%u", (const char *)vendor, family, model,
		 signature & 0xf);
}

uint64_t machine_timestamp_counter(void)
{
	return __builtin_ia32_rdtsc();
}

struct crystal_ratio machine_crystal_ratio(void)
{
	struct crystal_ratio ratio = { 0 };
	unsigned int unused;

	__get_cpuid(0x15, &ratio.denominator, &ratio.numerator, &unused, &unused);
	return ratio;
}
#else
void machine_cpu_id(int cpu, char *text, size_t text_size)
{
	sysfs_text(text, text_size, "devices/system/cpu/cpu%d/regs/identification/midr_el1", cpu);
}

uint64_t machine_timestamp_counter(void)
{
	return 0;
}

struct crystal_ratio machine_crystal_ratio(void)
{
	return (struct crystal_ratio){ 0 };
}
#endif

struct span machine_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number. */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return (struct span){ 0 };
	/* The table of sections comes last. */
	return (struct span){ (const uint8_t *)header,
			      header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
}

bool kernel_isolates_page_tables(void)
{
	char text[128];

	return !sysfs_text(text, sizeof(text), "devices/system/cpu/vulnerabilities/meltdown") &&
	       strstr(text, "PTI");
}

bool machine_has_sve(void)
{
#ifdef __aarch64__
	return getauxval(AT_HWCAP) & HWCAP_SVE;
#else
	return false;
#endif
}

void machine_online_cpus(struct cpu_set *cpus)
{
	int count;

	if (!sysfs_cpus(cpus, "devices/system/cpu/online") && cpu_set_count(cpus))
		return;
	*cpus = (struct cpu_set){ 0 };
	count = (int)usable_cpu_count();
	for (int cpu = 0; cpu < MIN(count, MAX_CPUS); cpu++)
		cpu_set_add(cpus, cpu);
}

int64_t kernel_setting(const char *name, int64_t fallback)
{
	char path[PATH_MAX], text[32];

	if (path_format(path, "/proc/sys/kernel/%s", name) ||
	    path_read_text(path, text, sizeof(text)) <= 0)
		return fallback;
	return strtoll(text, NULL, 10);
}

int program_path(char *path, size_t path_size)
{
	ssize_t length = readlink("/proc/self/exe", path, path_size - 1);

	if (length < 0)
		return -errno;
	path[length] = '\0';
	return 0;
}

bool in_user_namespace(void)
{
	char map[64];
	int length = path_read_text("/proc/self/uid_map", map, sizeof(map));

	/* Only the initial user namespace maps every id. */
	return length == -EFBIG || (length >= 0 && !strstr(map, "4294967295"));
}

bool under_seccomp_filter(void)
{
	return prctl(PR_GET_SECCOMP) > 0;
}

bool may_inspect_process(int pid)
{
	char path[PATH_MAX], target;

	path_format(path, "/proc/%d/cwd", procfs_number_of(pid));
	return readlink(path, &target, sizeof(target)) >= 0 || errno != EACCES;
}

bool has_capability(enum capability capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective >> (capability & 31) & 1 &&
	       !in_user_namespace();
}

uint64_t locked_memory_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	return limit.rlim_cur;
}
