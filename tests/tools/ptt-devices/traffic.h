/* SPDX-License-Identifier: MIT */
/*
 * Synthetic PCIe traffic that follows what two NVMe drives and two NICs were measured to do, in the
 * traces published with NetTLP (Kuga and others, NSDI 2020):
 *
 * - Headers have three words. Reads ask for up to 512 bytes, and the other TLPs carry up to 256.
 * - A packet of 1,500 bytes is fetched as 512, 512 and 476, with about eight reads in a row.
 * - The completions of different reads interleave in almost any order. Those of one stay in order.
 * - Tags run to 15 or to 63, or are scattered up to 250.
 * - Of all TLPs, 28% are reads, 18% writes and 54% completions.
 *
 * Those traces hold only data transfers, and so does this. They say nothing of a host's timing or
 * of where its buffers lie, so both are made up.
 */
#ifndef AUXTAP_TESTS_TOOLS_PTT_DEVICES_TRAFFIC_H
#define AUXTAP_TESTS_TOOLS_PTT_DEVICES_TRAFFIC_H

#include "proto/pcie/pci_function.h"
#include "proto/pcie/ptt_layout.h"

struct traffic_settings {
	/* As on the hardware, only 4DW holds both directions. 8DW has the devices' requests. */
	enum ptt_width width;
	uint32_t seed; /* Not 0. */
	/* A drive has one read go unanswered and one refused, and then reports an error. */
	bool faults;
};

/* Appends an entry of SECTION_PCI for each device. */
void traffic_put_devices(struct packer *out, const void *unused);

/* Fills the buffer with entries, whose time is the ticks since the entry before. Call it once. */
void traffic_generate(const struct traffic_settings *settings, uint8_t *trace, size_t bytes);

#endif
