/* SPDX-License-Identifier: MIT */
/* Keys and handshakes need the kernel's random pool, which may fill only minutes after boot. */
#ifndef AUXTAP_AGENT_BASE_ENTROPY_H
#define AUXTAP_AGENT_BASE_ENTROPY_H

/* Says that what, such as "TLS", has to wait for the pool, and how to shorten that. */
void entropy_announce_wait(const char *what);
/* Returns once the pool is ready, having announced any wait. */
void entropy_await(const char *what);

#endif
