/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_TLS_LIBRARIES_H
#define AUXTAP_PLATFORM_TLS_LIBRARIES_H

/* The C library and Mbed TLS that this binary was built with, and their versions. */
extern const char library_versions[];

#endif
