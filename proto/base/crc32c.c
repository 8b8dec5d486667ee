// SPDX-License-Identifier: MIT
#include "proto/base/crc32c.h"

#include <stdatomic.h>

#include "proto/base/bytes.h"

/* A CRC is linear, so a byte's remainder is the sum of its bits' (polynomial 0x82f63b78). */
#define TERM(n, bit, remainder) (((n) >> (bit)) & 1 ? (remainder) : 0)
#define ROW(n)                                                                         \
	(TERM(n, 0, 0xf26b8303u) ^ TERM(n, 1, 0xe13b70f7u) ^ TERM(n, 2, 0xc79a971fu) ^ \
	 TERM(n, 3, 0x8ad958cfu) ^ TERM(n, 4, 0x105ec76fu) ^ TERM(n, 5, 0x20bd8edeu) ^ \
	 TERM(n, 6, 0x417b1dbcu) ^ TERM(n, 7, 0x82f63b78u))
#define ROWS_4(n)  ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)
#define ROWS_16(n) ROWS_4(n), ROWS_4((n) + 4), ROWS_4((n) + 8), ROWS_4((n) + 12)
#define ROWS_64(n) ROWS_16(n), ROWS_16((n) + 16), ROWS_16((n) + 32), ROWS_16((n) + 48)

static const uint32_t remainders[] = { ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192) };

uint32_t crc32c_portable(uint32_t crc, const void *data, size_t bytes)
{
	const uint8_t *at = data;

	crc = ~crc;
	while (bytes--)
		crc = remainders[(uint8_t)crc ^ *at++] ^ crc >> 8;
	return ~crc;
}

#if defined(__x86_64__)
#include <cpuid.h>

#define CRC_TARGET	    "sse4.2"
#define CRC_WORD(crc, word) ((uint32_t)__builtin_ia32_crc32di(crc, word))
#define CRC_BYTE(crc, byte) __builtin_ia32_crc32qi(crc, byte)

static bool probe_cpu(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_SSE4_2;
}
#elif defined(__aarch64__)
#include <arm_acle.h>
#include <sys/auxv.h>

#define CRC_TARGET	    "+crc"
#define CRC_WORD(crc, word) __crc32cd(crc, word)
#define CRC_BYTE(crc, byte) __crc32cb(crc, byte)

/* getauxval() reads the process's own start-up vector: it is no system call. */
static bool probe_cpu(void)
{
	return getauxval(AT_HWCAP) & HWCAP_CRC32;
}
#endif

#ifdef CRC_TARGET
/* The answer is kept because CPUID traps in a guest. Threads that race store the same one. */
static bool cpu_has_crc(void)
{
	enum {
		UNKNOWN,
		ABSENT,
		PRESENT
	};
	static atomic_int known;
	int answer = atomic_load_explicit(&known, memory_order_relaxed);

	if (answer == UNKNOWN) {
		answer = probe_cpu() ? PRESENT : ABSENT;
		atomic_store_explicit(&known, answer, memory_order_relaxed);
	}
	return answer == PRESENT;
}

__attribute__((target(CRC_TARGET))) static uint32_t crc32c_cpu(uint32_t crc, const uint8_t *at,
							       size_t bytes)
{
	crc = ~crc;
	for (; bytes >= sizeof(uint64_t); bytes -= sizeof(uint64_t), at += sizeof(uint64_t))
		crc = CRC_WORD(crc, load_le64(at));
	while (bytes--)
		crc = CRC_BYTE(crc, *at++);
	return ~crc;
}
#endif

uint32_t crc32c(uint32_t crc, const void *data, size_t bytes)
{
#ifdef CRC_TARGET
	if (cpu_has_crc())
		return crc32c_cpu(crc, data, bytes);
#endif
	return crc32c_portable(crc, data, bytes);
}
