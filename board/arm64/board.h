/* SPDX-License-Identifier: MIT */
/* ARMv8 servers, Kunpeng among them. */
#ifndef AUXTAP_BOARD_H
#define AUXTAP_BOARD_H

#define BOARD_NAME "arm64"

/* The ring's size without --ring. */
#define BOARD_RING_BYTES (16u << 20)
/* The most raw bytes that record puts in one frame. */
#define BOARD_FRAME_BYTES (256u << 10)
/* The most threads that --workers may ask for. With 0 their code is left out. */
#define BOARD_MAX_WORKERS 64

/* clang-format off */
#define BOARD_PMUS(X) \
	X(core) \
	X(software) \
	X(tracepoint) \
	X(kprobe) \
	X(uprobe) \
	X(watchpoint) \
	X(hisi_ptt) \
	X(arm_spe) \
	X(cs_etm)

#define BOARD_SOURCES(X) \
	X(perf) \
	X(kmsg) \
	X(counter) \
	X(replay)

#define BOARD_PRESETS(X) \
	X(stalls) \
	X(cpu) \
	X(disk) \
	X(net) \
	X(i2c) \
	X(pcie)

#define BOARD_MODES(X) \
	X(flight) \
	X(one_shot) \
	X(stream)

#define BOARD_MIRRORS(X) \
	X(reserved) \
	X(pmem)

#define BOARD_TRIGGERS(X) \
	X(signal) \
	X(failure) \
	X(tracepoint) \
	X(kmsg) \
	X(silence) \
	X(slow) \
	X(remote) \
	X(stop)

#define BOARD_SINKS(X) \
	X(tls) \
	X(console) \
	X(serial) \
	X(file)

#define BOARD_ANALYSES(X) \
	X(aer) \
	X(iommu_faults) \
	X(tlp_faults) \
	X(tlp_rules) \
	X(pcie_traffic) \
	X(sample_counts) \
	X(waits) \
	X(i2c_buses) \
	X(requests) \
	X(pmbus_faults) \
	X(counters) \
	X(calls) \
	X(watchpoints) \
	X(hot_spots) \
	X(profile) \
	X(packet_drops) \
	X(interrupts) \
	X(throttling) \
	X(kernel_log) \
	X(memory_latency) \
	X(left_to_perf) \
	X(gaps) \
	X(pcie_timeline)

#define BOARD_EXPORTS(X) \
	X(axt) \
	X(perf) \
	X(raw) \
	X(perfetto) \
	X(pcap) \
	X(pprof) \
	X(folded) \
	X(csv) \
	X(jsonl)

#define BOARD_RECORD_OPTIONS(X) \
	X(scope) \
	X(content) \
	X(pmu) \
	X(perf) \
	X(counter)

#define BOARD_COMMANDS(X) \
	X(list) \
	X(record) \
	X(trigger_anywhere) \
	X(mark) \
	X(send) \
	X(tune) \
	X(keygen) \
	X(collect) \
	X(pull) \
	X(recover) \
	X(info) \
	X(dump) \
	X(report) \
	X(export) \
	X(tlp)
/* clang-format on */

#endif
