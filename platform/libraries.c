// SPDX-License-Identifier: MIT
#include "platform/libraries.h"

#include <lz4.h>
#include <mbedtls/build_info.h>

#ifdef AUXTAP_MUSL_VERSION
#define LIBC "musl " AUXTAP_MUSL_VERSION
#else
#define LIBC "the system's libc"
#endif

const char library_versions[] = LIBC ", lz4 " LZ4_VERSION_STRING ", " MBEDTLS_VERSION_STRING_FULL;
