// SPDX-License-Identifier: MIT
#include "platform/tls/expiry.h"

#include <time.h>

#include "platform/tls/tls_internal.h"

static uint64_t end_s(const mbedtls_x509_crt *certificate)
{
	const mbedtls_x509_time *end = &certificate->valid_to;
	time_t seconds = timegm(&(struct tm){ .tm_year = end->year - 1900,
					      .tm_mon = end->mon - 1,
					      .tm_mday = end->day,
					      .tm_hour = end->hour,
					      .tm_min = end->min,
					      .tm_sec = end->sec });

	return (uint64_t)MAX(seconds, 0);
}

static uint64_t earliest_end_s(const mbedtls_x509_crt *first, bool with_expired)
{
	uint64_t earliest = end_s(first);

	for (const mbedtls_x509_crt *each = first->next; each; each = each->next)
		if (with_expired || !mbedtls_x509_time_is_past(&each->valid_to))
			earliest = MIN(earliest, end_s(each));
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
