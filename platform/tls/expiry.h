/* SPDX-License-Identifier: MIT */
/* When certificates stop working, in seconds since 1970. Each gives the earliest of several. */
#ifndef AUXTAP_PLATFORM_TLS_EXPIRY_H
#define AUXTAP_PLATFORM_TLS_EXPIRY_H

#include "platform/tls/tls.h"

/* For a verified peer. Its chain was good without an expired intermediate, so that is left out. */
uint64_t tls_peer_expiry_s(const struct tls *tls);
uint64_t tls_own_expiry_s(const struct tls_credentials *credentials);
uint64_t tls_ca_expiry_s(const struct tls_credentials *credentials);

#endif
