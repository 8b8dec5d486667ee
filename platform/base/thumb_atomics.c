// SPDX-License-Identifier: MIT
/*
 * What gcc calls for an atomic in Thumb-1 code. A Thumb-1 board compiles this file as ARM code,
 * which has the instructions; other boards do not link it. libgcc's versions need the kernel's user
 * helpers, which a hardened kernel lacks, and libatomic's may take a lock that the kernel ignores.
 * If the link fails with a "multiple definition" of one of these, the program needs one more.
 */
#include <stdatomic.h>
#include <stdint.h>

void thumb_fence(void) __asm__("__sync_synchronize");
uint8_t thumb_swap_if(_Atomic uint8_t *at, uint8_t expected,
		      uint8_t value) __asm__("__sync_val_compare_and_swap_1");
uint8_t thumb_or(_Atomic uint8_t *at, uint8_t bits) __asm__("__sync_fetch_and_or_1");
uint32_t thumb_add_word(_Atomic uint32_t *at, uint32_t value) __asm__("__sync_fetch_and_add_4");
uint32_t thumb_swap_word_if(_Atomic uint32_t *at, uint32_t expected,
			    uint32_t value) __asm__("__sync_val_compare_and_swap_4");
uint64_t thumb_load(const _Atomic uint64_t *at, int order) __asm__("__atomic_load_8");
void thumb_store(_Atomic uint64_t *at, uint64_t value, int order) __asm__("__atomic_store_8");

void thumb_fence(void)
{
	atomic_thread_fence(memory_order_seq_cst);
}

uint8_t thumb_swap_if(_Atomic uint8_t *at, uint8_t expected, uint8_t value)
{
	atomic_compare_exchange_strong(at, &expected, value);
	return expected;
}

uint8_t thumb_or(_Atomic uint8_t *at, uint8_t bits)
{
	return atomic_fetch_or(at, bits);
}

uint32_t thumb_add_word(_Atomic uint32_t *at, uint32_t value)
{
	return atomic_fetch_add(at, value);
}

uint32_t thumb_swap_word_if(_Atomic uint32_t *at, uint32_t expected, uint32_t value)
{
	atomic_compare_exchange_strong(at, &expected, value);
	return expected;
}

uint64_t thumb_load(const _Atomic uint64_t *at, int order)
{
	(void)order;
	return atomic_load(at);
}

void thumb_store(_Atomic uint64_t *at, uint64_t value, int order)
{
	(void)order;
	atomic_store(at, value);
}
