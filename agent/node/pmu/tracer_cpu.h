/* SPDX-License-Identifier: MIT */
/*
 * The CPU of a tracer that makes one trace for its PMU. It must be in the PMU's cpumask: on any
 * other the event opens, and traces nothing.
 *
 * Before Linux 6.12, starting a pinned event stops and restarts every other event of its CPU, which
 * breaks a running trace. Each tracer therefore gets a CPU of its own.
 */
#ifndef AUXTAP_AGENT_NODE_PMU_TRACER_CPU_H
#define AUXTAP_AGENT_NODE_PMU_TRACER_CPU_H

#include "agent/node/plan/event.h"

/* Narrows the event's CPUs to one. */
enum status tracer_choose_cpu(const struct plan *plan, struct event *event);
/* Another CPU for a tracer that has lost its own, or -1. Other tracers are on those in taken. */
int tracer_spare_cpu(const struct event *event, const struct cpu_set *taken);

#endif
