// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

static const struct preset_event events[] = {
	{ "skb:kfree_skb", PRESET_ESSENTIAL },
	/* These tell which socket was full. */
	{ "udp:udp_fail_queue_rcv_skb", 0 },
	{ "sock:sock_rcvqueue_full", 0 },
	{ "kmsg", 0 },
	{ 0 },
};

const struct preset_row net_preset = {
	.name = "net",
	.question = "which packets were dropped, and why?",
	.events = events,
	.needs_symbols = true,
};
