/* SPDX-License-Identifier: MIT */
/* What the TLS and certificate files of platform/ share. */
#ifndef AUXTAP_PLATFORM_TLS_TLS_INTERNAL_H
#define AUXTAP_PLATFORM_TLS_TLS_INTERNAL_H

#include <mbedtls/ssl.h>

#include "platform/tls/tls.h"

struct tls_credentials {
	enum tls_role role;
	mbedtls_ssl_config config;
	mbedtls_x509_crt trusted, chain;
	mbedtls_pk_context key;
};

/* PEM text with its NUL. They return the errors that tls.h lists for credentials. */
int pem_parse_chain(mbedtls_x509_crt *chain, const char *pem);
int pem_parse_key(mbedtls_pk_context *key, const mbedtls_x509_crt *certificate, const char *pem);

/* NULL until the peer is verified. */
const mbedtls_x509_crt *tls_peer_chain(const struct tls *tls);

#define CRL_PEM_HEADER "-----BEGIN X509 CRL-----"
#define CRL_PEM_FOOTER "-----END X509 CRL-----"

/* The file ends in an extra NUL. Returns 0 or -EBADMSG. */
int crl_parse(mbedtls_x509_crl *lists, struct span file);
bool crl_signed_by(const mbedtls_x509_crl *list, const mbedtls_x509_crt *cas);
bool x509_same_name(const mbedtls_x509_name *a, const mbedtls_x509_name *b);
uint64_t x509_seconds(const mbedtls_x509_time *time); /* Since 1970, or 0 if it is earlier. */

#endif
