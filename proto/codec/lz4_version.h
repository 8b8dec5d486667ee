/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PROTO_CODEC_LZ4_VERSION_H
#define AUXTAP_PROTO_CODEC_LZ4_VERSION_H

extern const char lz4_version[];

#endif
