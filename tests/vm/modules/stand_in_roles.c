// SPDX-License-Identifier: MIT OR GPL-2.0
/* The sysfs files of Linux 6.12's drivers, for a machine with two CPUs. */
#include <linux/stringify.h>

#include "stand_in.h"

#ifdef CONFIG_X86

static const struct sysfs_text pt_files[] = {
	{ "format/pt", "config:0" },
	{ "format/cyc", "config:1" },
	{ "format/pwr_evt", "config:4" },
	{ "format/fup_on_ptw", "config:5" },
	{ "format/mtc", "config:9" },
	{ "format/tsc", "config:10" },
	{ "format/noretcomp", "config:11" },
	{ "format/ptw", "config:12" },
	{ "format/branch", "config:13" },
	{ "format/mtc_period", "config:14-17" },
	{ "format/cyc_thresh", "config:19-22" },
	{ "format/psb_period", "config:24-27" },
	{ "format/event", "config:31" },
	{ "format/notnt", "config:55" },
	{ "caps/max_subleaf", "1" },
	{ "caps/cr3_filtering", "1" },
	{ "caps/psb_cyc", "1" },
	{ "caps/ip_filtering", "1" },
	{ "caps/mtc", "1" },
	{ "caps/ptwrite", "0" },
	{ "caps/power_event_trace", "0" },
	{ "caps/event_trace", "0" },
	{ "caps/tnt_disable", "0" },
	{ "caps/topa_output", "1" },
	{ "caps/topa_multiple_entries", "1" },
	{ "caps/single_range_output", "1" },
	{ "caps/output_subsys", "0" },
	{ "caps/payloads_lip", "0" },
	{ "caps/num_address_ranges", "2" },
	{ "caps/mtc_periods", "249" },
	{ "caps/cycle_thresholds", "3fff" },
	{ "caps/psb_periods", "3f" },
	{ "max_nonturbo_ratio", "24" },
	{ "tsc_art_ratio", "200:2" },
	{},
};

static int check_pt_filters(struct list_head *filters)
{
	struct perf_addr_filter *filter;

	list_for_each_entry(filter, filters, entry)
	{
		if (!filter->size || filter->action == PERF_ADDR_FILTER_ACTION_START)
			return -EOPNOTSUPP;
	}
	return list_count_nodes(filters) > 2 ? -EOPNOTSUPP : 0;
}

static const struct sysfs_text no_files[] = { {} };

const struct role roles[] = {
	{ .name = "intel_pt",
	  .files = pt_files,
	  .record_bytes = 1,
	  .address_filters = 2,
	  .check_filters = check_pt_filters,
	  .valid_config = 0x0f7bee03 },
	{ .name = "intel_bts",
	  .files = no_files,
	  .record_bytes = 24,
	  .end_margin = 4080,
	  .valid_config = ~0ULL },
	{},
};

#else

static const struct sysfs_text spe_files[] = {
	{ "format/ts_enable", "config:0" },
	{ "format/pa_enable", "config:1" },
	{ "format/pct_enable", "config:2" },
	{ "format/jitter", "config:16" },
	{ "format/branch_filter", "config:32" },
	{ "format/load_filter", "config:33" },
	{ "format/store_filter", "config:34" },
	{ "format/event_filter", "config1:0-63" },
	{ "format/min_latency", "config2:0-11" },
	{ "format/inv_event_filter", "config3:0-63" },
	{ "caps/arch_inst", "0" },
	{ "caps/ernd", "1" },
	{ "caps/count_size", "12" },
	{ "caps/min_interval", "1024" },
	{ "cpumask", "0-1" },
	{},
};

/* CPU 0 has an ETMv4 and CPU 1 an ETE, so that one capture holds both layouts of metadata. */
static const struct sysfs_text etm_files[] = {
	{ "format/preset", "config:0-3" },
	{ "format/branch_broadcast", "config:8" },
	{ "format/cycacc", "config:12" },
	{ "format/contextid", "config:14" },
	{ "format/contextid1", "config:14" },
	{ "format/contextid2", "config:15" },
	{ "format/timestamp", "config:28" },
	{ "format/retstack", "config:29" },
	{ "format/sinkid", "config2:0-31" },
	{ "format/configid", "config2:32-63" },
	{ "format/cc_threshold", "config3:0-11" },
	{ "sinks/tmc_etr0", __stringify(SHARED_SINK_ID) },
	{ "sinks/tmc_etf0", __stringify(PRIVATE_SINK_ID) },
	{ "sinks/trbe1", __stringify(TRBE_SINK_ID) },
	{ "cpu0/trcidr/trcidr0", "0x28000ea1" },
	{ "cpu0/trcidr/trcidr1", "0x4100f403" },
	{ "cpu0/trcidr/trcidr2", "0x488" },
	{ "cpu0/trcidr/trcidr8", "0x0" },
	{ "cpu0/mgmt/trcauthstatus", "0xcc" },
	{ "cpu0/mgmt/trcdevarch", "0x47704a13" },
	{ "cpu0/ts_source", "-1" },
	{ "cpu1/trcidr/trcidr0", "0x2801cea1" },
	{ "cpu1/trcidr/trcidr1", "0x4100fff0" },
	{ "cpu1/trcidr/trcidr2", "0xd0001088" },
	{ "cpu1/trcidr/trcidr8", "0x0" },
	{ "cpu1/mgmt/trcauthstatus", "0x88" },
	{ "cpu1/mgmt/trcdevarch", "0x47705a13" },
	{ "cpu1/ts_source", "1" },
	{},
};

/* Either all are ranges to trace, or all are points at which to start and stop. */
static int check_etm_filters(struct list_head *filters)
{
	struct perf_addr_filter *filter;
	size_t ranges = 0;

	list_for_each_entry(filter, filters, entry)
	{
		if (filter->size && filter->action != PERF_ADDR_FILTER_ACTION_FILTER)
			return -EOPNOTSUPP;
		ranges += !!filter->size;
	}
	return ranges && ranges != list_count_nodes(filters) ? -EOPNOTSUPP : 0;
}

const struct role roles[] = {
	{ .name = "arm_spe_0",
	  .files = spe_files,
	  .record_bytes = 64,
	  .end_margin = 2048,
	  .valid_config = 0x700010007,
	  .needs_period = true },
	{ .name = "cs_etm",
	  .files = etm_files,
	  .record_bytes = 16,
	  .address_filters = 16,
	  .check_filters = check_etm_filters,
	  .valid_config = 0x3000d10f,
	  .has_sinks = true },
	{},
};

#endif
