// SPDX-License-Identifier: MIT
#include "platform/tls/libraries.h"

#include <mbedtls/build_info.h>

#ifdef AUXTAP_MUSL_VERSION
#define LIBC "musl " AUXTAP_MUSL_VERSION
#else
#define LIBC "the system's libc"
#endif

const char library_versions[] = LIBC ", " MBEDTLS_VERSION_STRING_FULL;
