/* SPDX-License-Identifier: MIT */
/* What the TLS and certificate files of platform/ share. */
#ifndef AUXTAP_PLATFORM_TLS_INTERNAL_H
#define AUXTAP_PLATFORM_TLS_INTERNAL_H

#include <mbedtls/ssl.h>

#include "platform/tls.h"

struct tls_credentials {
	enum tls_role role;
	mbedtls_ssl_config config;
	mbedtls_x509_crt trusted, chain;
	mbedtls_pk_context key;
};

/* PEM text with its NUL. They return the errors that tls.h lists for credentials. */
int pem_parse_chain(mbedtls_x509_crt *chain, const char *pem);
int pem_parse_key(mbedtls_pk_context *key, const mbedtls_x509_crt *certificate, const char *pem);

#endif
