// SPDX-License-Identifier: MIT
#include "proto/codec.h"

#include <errno.h>
#include <lz4.h>

size_t codec_scratch_bytes(size_t max_raw_bytes)
{
	(void)max_raw_bytes;
	return sizeof(LZ4_stream_t);
}

size_t codec_encode(void *scratch, enum codec_hint hint, struct span raw, uint8_t *stored,
		    uint8_t *codec)
{
	int bytes;

	(void)hint;
	*codec = CODEC_NONE;
	if (!raw.bytes)
		return 0;
	bytes = LZ4_compress_fast_extState(scratch, (const char *)raw.data, (char *)stored,
					   (int)raw.bytes, (int)raw.bytes - 1, 1);
	if (bytes > 0) {
		*codec = CODEC_LZ4;
		return (size_t)bytes;
	}
	memcpy(stored, raw.data, raw.bytes);
	return raw.bytes;
}

int codec_decode(void *scratch, uint8_t codec, struct span stored, uint8_t *raw, size_t raw_bytes)
{
	(void)scratch;
	if (codec > CODEC_LZ4)
		return -ENOTSUP;
	if (raw_bytes > CODEC_MAX_RAW_BYTES || stored.bytes > raw_bytes)
		return -EBADMSG;
	if (codec == CODEC_LZ4) {
		int bytes = LZ4_decompress_safe((const char *)stored.data, (char *)raw,
						(int)stored.bytes, (int)raw_bytes);

		return bytes == (int)raw_bytes ? 0 : -EBADMSG;
	}
	if (stored.bytes != raw_bytes)
		return -EBADMSG;
	if (raw_bytes)
		memcpy(raw, stored.data, raw_bytes);
	return 0;
}
