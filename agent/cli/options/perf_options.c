// SPDX-License-Identifier: MIT
/*
 * The flags of perf record that set nothing here. Each either asks for what auxtap does anyway, or
 * is refused with what to use instead.
 */
#include "agent/base/option.h"

static enum status parse_nothing(const struct option *option, const char *text, void *field)
{
	(void)option;
	(void)text;
	(void)field;
	return STATUS_OK;
}

#define ACCEPTED(name, letter, value, why)                                                      \
	{                                                                                       \
		name, letter, value, "no effect: " why, parse_nothing, .topic = TOPIC_NO_EFFECT \
	}
#define REFUSED(name, letter, instead)                                                    \
	{                                                                                 \
		name, letter, "[=VALUE]", instead, option_refuse, .topic = TOPIC_UNLISTED \
	}

const struct option perf_options[] = {
	ACCEPTED("compression-level", 'z', "[=N]", "captures are always compressed"),
	ACCEPTED("timestamp", 'T', NULL, "samples always have their time"),
	ACCEPTED("period", 'P', NULL, "a sample's period is always known"),
	ACCEPTED("sample-cpu", 0, NULL, "samples always have their CPU"),
	ACCEPTED("sample-identifier", 0, NULL, "samples always name their event"),
	ACCEPTED("no-buildid", 'B', NULL, "no pass at the end looks for build ids"),
	ACCEPTED("no-buildid-cache", 'N', NULL, "record keeps no cache"),
	ACCEPTED("buildid-mmap", 0, NULL, "maps carry build ids where they can"),
	ACCEPTED("strict-freq", 0, NULL, "too high a -F is always refused"),

	REFUSED("overwrite", 0,
		"--flight keeps the newest data, and delivers it at a --trigger or SIGUSR2"),
	REFUSED("snapshot", 'S',
		"--flight keeps the newest data, and delivers it at a --trigger or SIGUSR2"),
	REFUSED("aux-sample", 0, "--flight --trigger EVENT delivers the trace around each hit"),
	REFUSED("tail-synthesize", 0, "leave it out: with --flight, each window names its tasks"),
	REFUSED("switch-output", 0,
		"--flight writes a file at each SIGUSR2, and -o tls://HOST:PORT streams to auxtap collect, which starts new files"),
	REFUSED("switch-output-event", 0, "--flight --trigger EVENT writes a file at each hit"),
	REFUSED("switch-max-files", 0,
		"with --flight, --keep-size deletes the oldest files and --dumps ends after so many"),
	REFUSED("timestamp-filename", 0,
		"--flight numbers its files; otherwise give a name with -o"),
	REFUSED("timestamp-boundary", 0,
		"leave it out: auxtap info shows a capture's start and length"),
	REFUSED("max-size", 0,
		"--duration ends a capture, and --flight --ring SIZE keeps only its newest part"),
	REFUSED("control", 0,
		"--flight --on-demand --socket PATH keeps the events off until auxtap trigger"),
	REFUSED("kcore", 0,
		"--kallsyms stores the kernel's symbols; for its code, run perf buildid-cache --kcore /proc/kcore"),
	REFUSED("vmlinux", 0,
		"--kallsyms stores the kernel's symbols; give vmlinux to perf when it reads the export"),
	REFUSED("buildid-all", 0,
		"leave it out: since Linux 5.12, each new map carries its build id"),
	REFUSED("debuginfod", 0,
		"auxtap report --symfs DIR finds symbols when the capture is read"),
	REFUSED("stat", 's',
		"--counter EVENT counts, and -e '{A,B}:S' reads counts at each sample"),
	REFUSED("no-samples", 'n', "--counter EVENT counts without sampling"),
	REFUSED("running-time", 0, "--counter EVENT allows for the time that an event did not run"),
	REFUSED("group", 0, "write the group in braces: -e '{A,B}'"),
	REFUSED("off-cpu", 0, "--preset stalls records where tasks wait, and for how long"),
	REFUSED("off-cpu-thresh", 0, "--preset stalls records where tasks wait, and for how long"),
	REFUSED("latency", 0, "--switch-events records what perf report --latency needs"),
	REFUSED("verbose", 'v', "--dry-run shows each event's attr, and tries it"),
	REFUSED("realtime", 'r', "run auxtap under chrt --fifo PRIORITY"),
	REFUSED("affinity", 0, "run auxtap under taskset or numactl"),
	REFUSED("threads", 0, "--workers N compresses a hardware trace on more threads"),
	REFUSED("aio", 0,
		"leave it out: another thread writes the output, and --ring sets how far it may lag"),
	REFUSED("mmap-flush", 0,
		"--buffer-size sets how much the kernel gathers, and --flush how long a tracer may"),
	REFUSED("no-buffering", 0,
		"-o - streams the capture, and --flush sets how long a tracer may hold data"),
	REFUSED("all-cgroups", 0, "-G CGROUP records one cgroup"),
	REFUSED("kernel-callchains", 0,
		"-g records both parts of a stack; --all-kernel samples only in the kernel"),
	REFUSED("user-callchains", 0, "-g with --all-user records only user stacks"),
	REFUSED("data-page-size", 0, "-d and --phys-data record addresses, but no page sizes"),
	REFUSED("code-page-size", 0,
		"leave it out: samples have the code's address, but no page size"),
	REFUSED("sample-mem-info", 0, "-d records each sample's data source"),
	REFUSED("data-mmap", 0, "-d records the maps of data too"),
	REFUSED("synth", 0,
		"leave it out: running tasks are always listed, and their maps if a sample needs them"),
	REFUSED("num-thread-synthesize", 0,
		"leave it out: running tasks are listed while the capture runs"),
	REFUSED("proc-map-timeout", 0,
		"leave it out: running tasks are listed while the capture runs"),
	REFUSED("no-bpf-event", 0, "leave it out; with --all-user, BPF programs are not recorded"),
	REFUSED("clang-path", 0,
		"auxtap loads no BPF; -e kprobe:FUNC traces a function, and --filter chooses a tracepoint's hits"),
	REFUSED("clang-opt", 0,
		"auxtap loads no BPF; -e kprobe:FUNC traces a function, and --filter chooses a tracepoint's hits"),
	REFUSED("setup-filter", 0, "auxtap loads no BPF; --filter chooses a tracepoint's hits"),
	{ 0 },
};
