/* SPDX-License-Identifier: MIT */
/* What the files of platform/ that act as a certificate authority share. */
#ifndef AUXTAP_PLATFORM_TLS_AUTHORITY_INTERNAL_H
#define AUXTAP_PLATFORM_TLS_AUTHORITY_INTERNAL_H

#include "platform/tls/certificate.h"
#include "platform/tls/tls_internal.h"

#define MAX_COMMON_NAME 64

struct authority {
	mbedtls_x509_crt certificate;
	mbedtls_pk_context key;
};

/* False if it is empty or too long. */
bool serial_number_from(struct serial_number *serial, const mbedtls_x509_buf *buffer);

#endif
