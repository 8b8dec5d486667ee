// SPDX-License-Identifier: MIT
/* Mbed TLS has no writer for revocation lists. DER is written back to front, as it does. */
#include "platform/tls/revocation_issue.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <mbedtls/asn1write.h>
#include <mbedtls/oid.h>
#include <mbedtls/pem.h>
#include <mbedtls/psa_util.h>

#include "platform/tls/authority_internal.h"

#define SEQUENCE	   (MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE)
#define LIST_VERSION_2	   1
#define LAST_UTC_TIME_YEAR 2049
#define CENTURY_DIGITS	   2
#define ENTRY_MAX_BYTES	   64
#define TRAILER_MAX_BYTES  (MBEDTLS_PK_SIGNATURE_MAX_SIZE + 64)
#define FIELDS_MAX_BYTES   128 /* Besides the issuer, the entries and the trailer. */

struct draft {
	struct authority *ca;
	mbedtls_x509_crl earlier;
	mbedtls_x509_time now;
	uint8_t *start, *at;
	bool failed;
};

static void check(struct draft *draft, int result)
{
	draft->failed |= result < 0;
}

/* Makes one value of all that was written since end. */
static void wrap(struct draft *draft, const uint8_t *end, uint8_t tag)
{
	check(draft, mbedtls_asn1_write_len(&draft->at, draft->start, (size_t)(end - draft->at)));
	check(draft, mbedtls_asn1_write_tag(&draft->at, draft->start, tag));
}

static void write_raw(struct draft *draft, const void *data, size_t bytes)
{
	check(draft, mbedtls_asn1_write_raw_buffer(&draft->at, draft->start, data, bytes));
}

static void write_time(struct draft *draft, const mbedtls_x509_time *time)
{
	bool generalized = time->year > LAST_UTC_TIME_YEAR;
	char text[ENTRY_MAX_BYTES];
	const char *digits = generalized ? text : text + CENTURY_DIGITS;
	const uint8_t *end = draft->at;

	snprintf(text, sizeof(text), "%04d%02d%02d%02d%02d%02dZ", time->year, time->mon, time->day,
		 time->hour, time->min, time->sec);
	write_raw(draft, digits, strlen(digits));
	wrap(draft, end, generalized ? MBEDTLS_ASN1_GENERALIZED_TIME : MBEDTLS_ASN1_UTC_TIME);
}

static void write_entry(struct draft *draft, const uint8_t *serial, size_t bytes,
			const mbedtls_x509_time *time)
{
	const uint8_t *end = draft->at, *serial_end;

	write_time(draft, time);
	serial_end = draft->at;
	write_raw(draft, serial, bytes);
	wrap(draft, serial_end, MBEDTLS_ASN1_INTEGER);
	wrap(draft, end, SEQUENCE);
}

static void write_algorithm(struct draft *draft)
{
	bool rsa = mbedtls_pk_can_do(&draft->ca->key, MBEDTLS_PK_RSA);
	const char *oid = rsa ? MBEDTLS_OID_PKCS1_SHA256 : MBEDTLS_OID_ECDSA_SHA256;
	const uint8_t *end = draft->at;

	if (rsa)
		check(draft, mbedtls_asn1_write_null(&draft->at, draft->start));
	check(draft, mbedtls_asn1_write_oid(&draft->at, draft->start, oid, strlen(oid)));
	wrap(draft, end, SEQUENCE);
}

static void write_signed_part(struct draft *draft, const struct revocation_request *request)
{
	const mbedtls_x509_crl_entry *entry = &draft->earlier.entry;
	const uint8_t *end = draft->at;

	for (size_t i = 0; i < request->count; i++)
		write_entry(draft, request->serials[i].data, request->serials[i].bytes,
			    &draft->now);
	for (; entry && entry->serial.len; entry = entry->next)
		write_entry(draft, entry->serial.p, entry->serial.len, &entry->revocation_date);
	if (draft->at != end)
		wrap(draft, end, SEQUENCE);
	write_time(draft, &draft->ca->certificate.valid_to);
	write_time(draft, &draft->now);
	write_raw(draft, draft->ca->certificate.subject_raw.p,
		  draft->ca->certificate.subject_raw.len);
	write_algorithm(draft);
	check(draft, mbedtls_asn1_write_int(&draft->at, draft->start, LIST_VERSION_2));
	wrap(draft, end, SEQUENCE);
}

/* The signed part ends TRAILER_MAX_BYTES before end. This appends the signature to it. */
static void sign(struct draft *draft, uint8_t *end)
{
	uint8_t hash[MBEDTLS_MD_MAX_SIZE], signature[MBEDTLS_PK_SIGNATURE_MAX_SIZE];
	const mbedtls_md_info_t *digest = mbedtls_md_info_from_type(MBEDTLS_MD_SHA256);
	const uint8_t *part = draft->at;
	size_t part_bytes = (size_t)(end - TRAILER_MAX_BYTES - part), bytes = 0;

	check(draft, mbedtls_md(digest, part, part_bytes, hash));
	check(draft, mbedtls_pk_sign(&draft->ca->key, MBEDTLS_MD_SHA256, hash,
				     mbedtls_md_get_size(digest), signature, sizeof(signature),
				     &bytes, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE));
	draft->at = end;
	check(draft,
	      mbedtls_asn1_write_bitstring(&draft->at, draft->start, signature, bytes * CHAR_BIT));
	write_algorithm(draft);
	draft->at = memmove(draft->at - part_bytes, part, part_bytes);
	wrap(draft, end, SEQUENCE);
}

static int write_list(struct draft *draft, const struct revocation_request *request, char **pem)
{
	size_t der_size = draft->earlier.raw.len + request->count * ENTRY_MAX_BYTES +
			  draft->ca->certificate.subject_raw.len + FIELDS_MAX_BYTES +
			  TRAILER_MAX_BYTES;
	size_t pem_size = 2 * der_size, bytes;
	uint8_t *end;

	draft->start = malloc(der_size);
	*pem = malloc(pem_size);
	if (!draft->start || !*pem)
		return -ENOMEM;
	end = draft->start + der_size;
	draft->at = end - TRAILER_MAX_BYTES;
	write_signed_part(draft, request);
	sign(draft, end);
	check(draft, mbedtls_pem_write_buffer(CRL_PEM_HEADER "\n", CRL_PEM_FOOTER "\n", draft->at,
					      (size_t)(end - draft->at), (uint8_t *)*pem, pem_size,
					      &bytes));
	return draft->failed ? -EIO : 0;
}

static mbedtls_x509_time x509_time(uint64_t seconds)
{
	time_t time = (time_t)seconds;
	struct tm fields;

	gmtime_r(&time, &fields);
	return (mbedtls_x509_time){ fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday,
				    fields.tm_hour,	   fields.tm_min,     fields.tm_sec };
}

static int parse_own_list(mbedtls_x509_crl *list, const struct authority *authority,
			  struct span file)
{
	if (crl_parse(list, file) || list->next || !crl_signed_by(list, &authority->certificate))
		return -EBADMSG;
	return 0;
}

int revocations_visit(const struct authority *authority, struct span file,
		      void (*visit)(void *context, const struct serial_number *serial),
		      void *context)
{
	struct serial_number serial;
	mbedtls_x509_crl list;
	int error;

	mbedtls_x509_crl_init(&list);
	error = parse_own_list(&list, authority, file);
	for (const mbedtls_x509_crl_entry *entry = &list.entry; !error && entry;
	     entry = entry->next)
		if (serial_number_from(&serial, &entry->serial))
			visit(context, &serial);
	mbedtls_x509_crl_free(&list);
	return error;
}

int revocations_issue(struct authority *authority, const struct revocation_request *request,
		      char **pem)
{
	struct draft draft = { .ca = authority, .now = x509_time(request->now_s) };
	int error = 0;

	*pem = NULL;
	mbedtls_x509_crl_init(&draft.earlier);
	if (request->earlier.data)
		error = parse_own_list(&draft.earlier, authority, request->earlier);
	if (!error)
		error = write_list(&draft, request, pem);
	free(draft.start);
	mbedtls_x509_crl_free(&draft.earlier);
	return error;
}
