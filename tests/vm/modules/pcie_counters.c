// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * A stand-in for the PMU of hisi_pcie, with that driver's sysfs files and its rules. It takes no
 * samples, tasks or excludes. It has eight counters, and moves every event to its own CPU. Two
 * events that differ only in bit 16 share a counter, and so can run together only in one group.
 *
 * The traffic is synthetic: each microsecond adds the low byte of the event's number to a count, or
 * 1 if the event has bit 16. An event without a port or a device counts nothing.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

/* A module of its own needs its own copy. */
#include "stand_in_sysfs.c"

#define COUNTERS    8
#define HOME_CPU    1
#define SECOND_HALF BIT(16)
#define MAX_LENGTH  10 /* Of thr_len and trig_len. */

static struct perf_event *users[COUNTERS];

static const struct sysfs_text files[] = {
	{ "cpumask", __stringify(HOME_CPU) },
	{ "bus", "0x00" },
	{ "identifier", "0x30" },
	{ "format/event", "config:0-16" },
	{ "format/thr_len", "config1:0-3" },
	{ "format/thr_mode", "config1:4" },
	{ "format/trig_len", "config1:5-8" },
	{ "format/trig_mode", "config1:9" },
	{ "format/len_mode", "config1:10-11" },
	{ "format/port", "config2:0-15" },
	{ "format/bdf", "config2:16-31" },
	{ "events/rx_mwr_latency", "config=0x10" },
	{ "events/rx_mwr_cnt", "config=0x10010" },
	{ "events/rx_mrd_latency", "config=0x210" },
	{ "events/rx_mrd_cnt", "config=0x10210" },
	{ "events/tx_mrd_latency", "config=0x11" },
	{ "events/tx_mrd_cnt", "config=0x10011" },
	{ "events/rx_mrd_flux", "config=0x804" },
	{ "events/rx_mrd_time", "config=0x10804" },
	{ "events/tx_mrd_flux", "config=0x405" },
	{ "events/tx_mrd_time", "config=0x10405" },
	{ NULL },
};

static bool share_counter(const struct perf_event *a, const struct perf_event *b)
{
	return !((a->attr.config ^ b->attr.config) & ~SECOND_HALF) &&
	       a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2;
}

static bool fits_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	int taken = 1;

	if (leader == event)
		return true;
	if (!is_software_event(leader) && leader->pmu != event->pmu)
		return false;
	taken += !is_software_event(leader) && !share_counter(leader, event);
	for_each_sibling_event(sibling, leader) taken +=
		!is_software_event(sibling) && !share_counter(sibling, event);
	return taken <= COUNTERS;
}

static int init_event(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->attach_state & PERF_ATTACH_TASK)
		return -EOPNOTSUPP;
	if ((event->attr.config1 & 0xf) > MAX_LENGTH ||
	    (event->attr.config1 >> 5 & 0xf) > MAX_LENGTH || !fits_group(event))
		return -EINVAL;
	event->cpu = HOME_CPU;
	return 0;
}

static u64 now_us(void)
{
	return div_u64(ktime_get_ns(), NSEC_PER_USEC);
}

static void read_event(struct perf_event *event)
{
	u64 now = now_us(), passed = now - local64_xchg(&event->hw.prev_count, now);
	u64 rate = event->attr.config & SECOND_HALF ? 1 : event->attr.config & 0xff;

	if (event->attr.config2)
		local64_add(passed * rate, &event->count);
}

static void start_event(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, now_us());
}

static void stop_event(struct perf_event *event, int flags)
{
	read_event(event);
}

static int add_event(struct perf_event *event, int flags)
{
	int place = -1;

	for (int i = 0; i < COUNTERS; i++) {
		if (!users[i]) {
			place = i;
		} else if (share_counter(users[i], event)) {
			place = users[i]->group_leader == event->group_leader ? i : -1;
			break;
		}
	}
	if (place < 0)
		return -EINVAL;
	event->hw.idx = place;
	users[place] = users[place] ?: event;
	start_event(event, flags);
	return 0;
}

static void delete_event(struct perf_event *event, int flags)
{
	stop_event(event, flags);
	users[event->hw.idx] = NULL;
}

static struct pmu pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
	.event_init = init_event,
	.add = add_event,
	.del = delete_event,
	.start = start_event,
	.stop = stop_event,
	.read = read_event,
};

static int __init load(void)
{
	return perf_pmu_register(&pmu, "hisi_pcie0_core0", -1)
		       ?: add_sysfs_texts(&pmu.dev->kobj, files);
}
module_init(load);
MODULE_DESCRIPTION("A stand-in for the counters of a HiSilicon PCIe core");
MODULE_LICENSE("Dual MIT/GPL");
