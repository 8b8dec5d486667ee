// SPDX-License-Identifier: MIT
#include "proto/codec/lz4_version.h"

#include <lz4.h>

const char lz4_version[] = LZ4_VERSION_STRING;
