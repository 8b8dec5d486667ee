/* SPDX-License-Identifier: MIT */
/* What the files of the hisi_ptt row share. */
#ifndef AUXTAP_AGENT_NODE_PMU_HISI_PTT_H
#define AUXTAP_AGENT_NODE_PMU_HISI_PTT_H

#include "agent/node/plan/pmu.h"
#include "proto/pcie/pci_function.h"
#include "proto/pcie/ptt_config.h"

/*
 * With this bit, the rest of the filter is a mask of root ports. Without it, that is a requester.
 */
#define PORT_FILTER 0x80000

extern const struct pmu_row hisi_ptt_row;

bool ptt_apply_term(struct event *event, const struct event_term *term, enum status *status);
/* Settles the direction, whose number depends on the format, and checks the terms together. */
enum status ptt_complete_terms(struct event *event, const struct event_spec *spec);

/* A pci_port_test: whether the tracer of any event, from first on, may trace that port. */
bool ptt_covers_port(struct pci_address root_port, const void *first);
bool ptt_sees(const char *pmu, const struct device *device);
/* Sets the narrowest filter that takes in the devices on the event's tracer, and says which. */
enum status ptt_filter_devices(struct event *event, const struct device *devices);

#endif
