// SPDX-License-Identifier: MIT
#include "proto/codec/codec.h"

#include <errno.h>
#include <lz4.h>

#include "proto/codec/coresight_filter.h"
#include "proto/codec/ptt_filter.h"
#include "proto/codec/record_filter.h"
#include "proto/codec/tlp_filter.h"

/* If filtered records shrink by this factor or more, plain lz4 is not tried as well. */
#define RECORDS_SURE_SHARE 10

/* Filtered data has few matches left but long ones, so lz4 need not look at every byte of it. */
enum {
	ACCELERATION_RAW = 1,
	ACCELERATION_FILTERED = 16
};

#define LZ4_LEAST_MATCH_BYTES 3 /* A token and an offset. */

struct scratch {
	union { /* Only one of these is in use at a time. */
		LZ4_stream_t lz4;
		union ptt_filter ptt;
		struct record_filter records;
#ifndef CODEC_WITHOUT_TLP_FILTER
		struct tlp_filter tlps;
#endif
	};
	uint8_t buffer[]; /* As long as the raw data. */
};

size_t codec_scratch_bytes(size_t max_raw_bytes)
{
	return sizeof(struct scratch) + max_raw_bytes;
}

/* Returns the bytes written, or 0 as soon as they would reach limit. */
static size_t lz4_below(struct scratch *scratch, struct span in, uint8_t *out, size_t limit,
			int acceleration)
{
	return (size_t)LZ4_compress_fast_extState(&scratch->lz4, (const char *)in.data, (char *)out,
						  (int)in.bytes, (int)limit - 1, acceleration);
}

/*
 * Tries plain lz4 too, and keeps the smaller result. That is cheap, because lz4 stops once it
 * reaches the filtered size, which on an ordinary trace happens early in the frame.
 */
static size_t prefer_lz4_if_smaller(struct scratch *scratch, struct span raw, uint8_t *stored,
				    size_t stored_bytes, uint8_t *codec)
{
	size_t bytes = lz4_below(scratch, raw, scratch->buffer, stored_bytes, ACCELERATION_RAW);

	if (!bytes)
		return stored_bytes;
	*codec = CODEC_LZ4;
	memcpy(stored, scratch->buffer, bytes);
	return bytes;
}

/* Returns the bytes written to the scratch buffer, or 0. */
static size_t filter_ptt(struct scratch *scratch, enum ptt_width width, struct span raw,
			 uint8_t *codec)
{
#ifndef CODEC_WITHOUT_TLP_FILTER
	if (tlp_filter_suits(width, raw)) {
		*codec = width == PTT_WIDE ? CODEC_TLPS_8DW : CODEC_TLPS_4DW;
		return tlp_filter_encode(&scratch->tlps, width, raw, scratch->buffer);
	}
#endif
	*codec = width == PTT_WIDE ? CODEC_PTT_8DW : CODEC_PTT_4DW;
	return ptt_filter_encode(&scratch->ptt, width, raw, scratch->buffer);
}

/* This and the next two return the bytes written, or 0 if their filter does not suit the data. */
static size_t encode_ptt(struct scratch *scratch, struct span raw, uint8_t *stored, uint8_t *codec)
{
	enum ptt_width width;
	size_t bytes = ptt_filter_detect(raw, &width) ? filter_ptt(scratch, width, raw, codec) : 0;

	if (bytes)
		bytes = lz4_below(scratch, (struct span){ scratch->buffer, bytes }, stored,
				  raw.bytes, ACCELERATION_FILTERED);
	/*
	 * Each entry that is new to the frame ends an lz4 match, and each match costs three bytes.
	 * With enough new entries plain lz4 cannot win, so it is not tried.
	 */
	if (!bytes || ptt_filter_has_new_entries(&scratch->ptt, width, raw,
						 bytes / LZ4_LEAST_MATCH_BYTES + 1))
		return bytes;
	return prefer_lz4_if_smaller(scratch, raw, stored, bytes, codec);
}

static size_t encode_records(struct scratch *scratch, struct span raw, uint8_t *stored,
			     uint8_t *codec)
{
	size_t bytes = record_filter_encode(&scratch->records, raw, scratch->buffer, stored);

	*codec = CODEC_RECORDS;
	if (bytes)
		bytes = lz4_below(scratch, (struct span){ scratch->buffer, bytes }, stored,
				  raw.bytes, ACCELERATION_RAW);
	if (bytes <= raw.bytes / RECORDS_SURE_SHARE)
		return bytes;
	return prefer_lz4_if_smaller(scratch, raw, stored, bytes, codec);
}

static size_t encode_coresight(struct scratch *scratch, struct span raw, uint8_t *stored,
			       uint8_t *codec)
{
	size_t bytes;

	if (!coresight_filter_suits(raw))
		return 0;
	coresight_filter_encode(raw, scratch->buffer);
	*codec = CODEC_CORESIGHT;
	bytes = lz4_below(scratch, (struct span){ scratch->buffer, raw.bytes }, stored, raw.bytes,
			  ACCELERATION_RAW);
	return bytes ? prefer_lz4_if_smaller(scratch, raw, stored, bytes, codec) : 0;
}

size_t codec_encode(void *scratch, enum codec_hint hint, struct span raw, uint8_t *stored,
		    uint8_t *codec)
{
	size_t bytes = 0;

	if (!raw.bytes) {
		*codec = CODEC_NONE;
		return 0;
	}
	if (hint == CODEC_HINT_HISI_PTT)
		bytes = encode_ptt(scratch, raw, stored, codec);
	else if (hint == CODEC_HINT_PERF_RECORDS)
		bytes = encode_records(scratch, raw, stored, codec);
	else if (hint == CODEC_HINT_CORESIGHT)
		bytes = encode_coresight(scratch, raw, stored, codec);
	if (bytes)
		return bytes;
	bytes = lz4_below(scratch, raw, stored, raw.bytes, ACCELERATION_RAW);
	*codec = bytes ? CODEC_LZ4 : CODEC_NONE;
	if (bytes)
		return bytes;
	memcpy(stored, raw.data, raw.bytes);
	return raw.bytes;
}

/* Returns the bytes written, or a negative number. */
static int lz4_expand(struct span stored, uint8_t *out, size_t capacity)
{
	return LZ4_decompress_safe((const char *)stored.data, (char *)out, (int)stored.bytes,
				   (int)capacity);
}

static int decode_ptt(struct scratch *scratch, enum ptt_width width, struct span stored,
		      uint8_t *raw, size_t raw_bytes)
{
	int bytes = lz4_expand(stored, scratch->buffer, raw_bytes);

	if (bytes < 0)
		return -EBADMSG;
	return ptt_filter_decode(&scratch->ptt, width,
				 (struct span){ scratch->buffer, (size_t)bytes }, raw, raw_bytes);
}

#ifndef CODEC_WITHOUT_TLP_FILTER
static int decode_tlps(struct scratch *scratch, enum ptt_width width, struct span stored,
		       uint8_t *raw, size_t raw_bytes)
{
	int bytes = lz4_expand(stored, scratch->buffer, raw_bytes);
	struct span filtered = { scratch->buffer, (size_t)MAX(bytes, 0) };

	return tlp_filter_decode(&scratch->tlps, width, filtered, raw, raw_bytes);
}
#endif

static int decode_coresight(struct scratch *scratch, struct span stored, uint8_t *raw,
			    size_t raw_bytes)
{
	if (lz4_expand(stored, scratch->buffer, raw_bytes) != (int)raw_bytes)
		return -EBADMSG;
	coresight_filter_decode((struct span){ scratch->buffer, raw_bytes }, raw);
	return 0;
}

static int decode_records(struct scratch *scratch, struct span stored, uint8_t *raw,
			  size_t raw_bytes)
{
	int bytes = lz4_expand(stored, scratch->buffer, raw_bytes);
	struct span filtered = { scratch->buffer, (size_t)MAX(bytes, 0) };

	return record_filter_decode(&scratch->records, filtered, raw, raw_bytes);
}

int codec_decode(void *scratch, uint8_t codec, struct span stored, uint8_t *raw, size_t raw_bytes)
{
	if (raw_bytes > CODEC_MAX_RAW_BYTES || stored.bytes > raw_bytes)
		return -EBADMSG;
	switch (codec) {
	case CODEC_NONE:
		if (stored.bytes != raw_bytes)
			return -EBADMSG;
		if (raw_bytes)
			memcpy(raw, stored.data, raw_bytes);
		return 0;
	case CODEC_LZ4:
		return lz4_expand(stored, raw, raw_bytes) == (int)raw_bytes ? 0 : -EBADMSG;
	case CODEC_PTT_4DW:
		return decode_ptt(scratch, PTT_NARROW, stored, raw, raw_bytes);
	case CODEC_PTT_8DW:
		return decode_ptt(scratch, PTT_WIDE, stored, raw, raw_bytes);
	case CODEC_CORESIGHT:
		return decode_coresight(scratch, stored, raw, raw_bytes);
	case CODEC_RECORDS:
		return decode_records(scratch, stored, raw, raw_bytes);
#ifndef CODEC_WITHOUT_TLP_FILTER
	case CODEC_TLPS_4DW:
		return decode_tlps(scratch, PTT_NARROW, stored, raw, raw_bytes);
	case CODEC_TLPS_8DW:
		return decode_tlps(scratch, PTT_WIDE, stored, raw, raw_bytes);
#endif
	default:
		return -ENOTSUP;
	}
}
