/* SPDX-License-Identifier: MIT */
/* Mutual TLS 1.3 over a non-blocking socket. No data passes until the peer is verified. */
#ifndef AUXTAP_PLATFORM_TLS_TLS_H
#define AUXTAP_PLATFORM_TLS_TLS_H

#include <sys/types.h>

#include "proto/base/bytes.h"

#define TLS_RECORD_BYTES 16384
#define TLS_NAME_SIZE	 80

enum tls_role {
	TLS_AGENT,
	TLS_COLLECTOR,
};

/* One side's CAs, certificate and key. Any number of connections and threads may share them. */
struct tls_credentials;
struct tls;

/*
 * Makes all that follows allocate from one resident arena, sized for one connection at a time and
 * for credentials of pem_bytes. It lasts as long as the process, and later calls do nothing.
 */
int tls_use_arena(size_t pem_bytes);
size_t tls_arena_bytes(size_t pem_bytes);

/* A system's Mbed TLS may have no locks. Then one thread must do all the talking. */
bool tls_is_thread_safe(void);

/* NULL if memory runs out. */
struct tls_credentials *tls_credentials_new(enum tls_role role);
/*
 * Call each in this order, with PEM text and its NUL. They return 0, -EBADMSG or -ENOMEM, and:
 * -EKEYREJECTED  a certificate of another role; or a key of another certificate
 * -EACCES        a key under a passphrase
 */
int tls_credentials_trust(struct tls_credentials *credentials, const char *pem);
int tls_credentials_certificate(struct tls_credentials *credentials, const char *pem);
int tls_credentials_key(struct tls_credentials *credentials, const char *pem);
void tls_credentials_free(struct tls_credentials *credentials);

/* What one side can tell about its own credentials, with no peer. */
struct tls_review {
	/* Why any peer would refuse the certificate, such as "has expired", or NULL. */
	const char *fault;
	bool early;   /* By this clock it is not valid yet. */
	bool foreign; /* None of this side's CAs signed it, though one of the peer's may have. */
	bool trusts_nobody;	  /* No trusted certificate is an unexpired CA, or self-signed. */
	char name[TLS_NAME_SIZE]; /* As tls_peer_name() gives it to the peer. */
};

void tls_credentials_review(struct tls_credentials *credentials, struct tls_review *review);

/* Borrows fd. An agent names the host that it expects. NULL if memory runs out. */
struct tls *tls_open(const struct tls_credentials *credentials, int fd, const char *host);
void tls_free(struct tls *tls);

/*
 * These return -EAGAIN until the socket has tls_events(). Any other error is final: -EKEYREJECTED
 * if either side refused the other's certificate, -ESHUTDOWN for an orderly end, -EPROTO, or the
 * socket's own. An agent learns that it was refused only when it reads.
 */
int tls_handshake(struct tls *tls);
/* With room for TLS_RECORD_BYTES, nothing stays behind that a poll would miss. */
ssize_t tls_read(struct tls *tls, void *buffer, size_t bytes);
/* Takes up to one record, which may then wait for tls_flush() or the next write. */
ssize_t tls_write(struct tls *tls, struct span data);
int tls_flush(struct tls *tls);
short tls_events(const struct tls *tls);
/* Whether its key has encrypted as much as is safe. Go on in a new connection, with a new key. */
bool tls_key_is_spent(const struct tls *tls);
/* Announces an orderly end, if the socket has room. */
void tls_end(struct tls *tls);
/* Tells a verified peer that its certificate is revoked, which becomes the connection's error. */
void tls_refuse_revoked(struct tls *tls);

/* The final error, as a clause in which "it" is the peer. Empty if there is none. */
const char *tls_failure(const struct tls *tls);
/* Whether a certificate of either side was refused for its dates, or as revoked. */
bool tls_certificate_outdated(const struct tls *tls);
/* The common name in the peer's verified certificate. Empty unless it has exactly one. */
void tls_peer_name(const struct tls *tls, char name[TLS_NAME_SIZE]);

#endif
