// SPDX-License-Identifier: MIT
#include "platform/tls/expiry.h"

#include <time.h>

#include "platform/tls/tls_internal.h"

uint64_t x509_seconds(const mbedtls_x509_time *time)
{
	struct tm fields = { .tm_year = time->year - 1900,
			     .tm_mon = time->mon - 1,
			     .tm_mday = time->day,
			     .tm_hour = time->hour,
			     .tm_min = time->min,
			     .tm_sec = time->sec };
	time_t seconds = timegm(&fields);

	return (uint64_t)MAX(seconds, 0);
}

static uint64_t earliest_end_s(const mbedtls_x509_crt *first, bool with_expired)
{
	uint64_t earliest = x509_seconds(&first->valid_to);

	for (const mbedtls_x509_crt *each = first->next; each; each = each->next)
		if (with_expired || !mbedtls_x509_time_is_past(&each->valid_to))
			earliest = MIN(earliest, x509_seconds(&each->valid_to));
	return earliest;
}

uint64_t tls_peer_expiry_s(const struct tls *tls)
{
	return earliest_end_s(tls_peer_chain(tls), false);
}

uint64_t tls_own_expiry_s(const struct tls_credentials *credentials)
{
	return earliest_end_s(&credentials->chain, true);
}

uint64_t tls_ca_expiry_s(const struct tls_credentials *credentials)
{
	return earliest_end_s(&credentials->trusted, true);
}
