// SPDX-License-Identifier: MIT
#include "platform/tls/revocation.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include <mbedtls/pem.h>

#include "platform/tls/tls_internal.h"

#define DER_LONG_LENGTH 0x80

struct revocations {
	const struct tls_credentials *credentials;
	mbedtls_x509_crl lists;
};

bool revocations_are_der(struct span file)
{
	return file.bytes > 1 &&
	       file.data[0] == (MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE) &&
	       file.data[1] & DER_LONG_LENGTH;
}

/* Block by block, since Mbed TLS takes text after the last one for an error. */
int crl_parse(mbedtls_x509_crl *lists, struct span file)
{
	const char *text = (const char *)file.data;
	bool failed = false;

	if (revocations_are_der(file))
		return mbedtls_x509_crl_parse_der(lists, file.data, file.bytes) ? -EBADMSG : 0;
	while (!failed && (text = strstr(text, CRL_PEM_HEADER))) {
		mbedtls_pem_context pem;
		size_t used = 0, bytes;
		const uint8_t *der;

		mbedtls_pem_init(&pem);
		failed = mbedtls_pem_read_buffer(&pem, CRL_PEM_HEADER, CRL_PEM_FOOTER,
						 (const uint8_t *)text, NULL, 0, &used);
		der = mbedtls_pem_get_buffer(&pem, &bytes);
		failed = failed || mbedtls_x509_crl_parse_der(lists, der, bytes);
		mbedtls_pem_free(&pem);
		text += used;
	}
	return failed || !lists->version ? -EBADMSG : 0;
}

static bool same_attribute(const mbedtls_x509_name *a, const mbedtls_x509_name *b)
{
	if (a->oid.len != b->oid.len || a->val.len != b->val.len ||
	    (a->oid.len && memcmp(a->oid.p, b->oid.p, a->oid.len)))
		return false;
	for (size_t i = 0; i < a->val.len; i++)
		if (tolower(a->val.p[i]) != tolower(b->val.p[i]))
			return false;
	return true;
}

/* A name may come in another string type or case, and then still makes a chain. */
bool x509_same_name(const mbedtls_x509_name *a, const mbedtls_x509_name *b)
{
	while (a && b && same_attribute(a, b)) {
		a = a->next;
		b = b->next;
	}
	return !a && !b;
}

bool crl_signed_by(const mbedtls_x509_crl *list, const mbedtls_x509_crt *cas)
{
	const mbedtls_md_info_t *digest = mbedtls_md_info_from_type(list->MBEDTLS_PRIVATE(sig_md));
	const mbedtls_x509_buf *signature = &list->MBEDTLS_PRIVATE(sig);
	uint8_t hash[MBEDTLS_MD_MAX_SIZE];

	if (mbedtls_md(digest, list->tbs.p, list->tbs.len, hash))
		return false;
	for (const mbedtls_x509_crt *ca = cas; ca; ca = ca->next)
		if (x509_same_name(&list->issuer, &ca->subject) &&
		    !mbedtls_pk_verify_ext(
			    list->MBEDTLS_PRIVATE(sig_pk), list->MBEDTLS_PRIVATE(sig_opts),
			    (mbedtls_pk_context *)&ca->pk, list->MBEDTLS_PRIVATE(sig_md), hash,
			    mbedtls_md_get_size(digest), signature->p, signature->len))
			return true;
	return false;
}

int revocations_parse(struct revocations **revocations, const struct tls_credentials *credentials,
		      struct span file)
{
	struct revocations *made = malloc(sizeof(*made));
	int error;

	*revocations = made;
	if (!made)
		return -ENOMEM;
	made->credentials = credentials;
	mbedtls_x509_crl_init(&made->lists);
	error = crl_parse(&made->lists, file);
	for (const mbedtls_x509_crl *list = &made->lists; !error && list; list = list->next)
		if (!crl_signed_by(list, &credentials->trusted) &&
		    !crl_signed_by(list, credentials->chain.next))
			error = -EKEYREJECTED;
	return error;
}

bool revocations_stale(const struct revocations *revocations)
{
	for (const mbedtls_x509_crl *list = &revocations->lists; list; list = list->next)
		if (list->next_update.year && mbedtls_x509_time_is_past(&list->next_update))
			return true;
	return false;
}

static bool listed(const struct revocations *revocations, const mbedtls_x509_crt *certificate)
{
	for (const mbedtls_x509_crl *list = &revocations->lists; list; list = list->next)
		if (mbedtls_x509_crt_is_revoked(certificate, list) &&
		    x509_same_name(&list->issuer, &certificate->issuer))
			return true;
	return false;
}

/* NULL for a root, or if its issuer is not among the trusted. */
static const mbedtls_x509_crt *trusted_issuer(const struct revocations *revocations,
					      const mbedtls_x509_crt *certificate)
{
	const mbedtls_x509_crt *ca = &revocations->credentials->trusted;

	while (ca && !x509_same_name(&ca->subject, &certificate->issuer))
		ca = ca->next;
	return ca == certificate ? NULL : ca;
}

bool revocations_name_peer(const struct revocations *revocations, const struct tls *tls)
{
	for (const mbedtls_x509_crt *sent = tls_peer_chain(tls); sent; sent = sent->next) {
		const mbedtls_x509_crt *link = sent;

		/* A peer need not send an intermediate that we trust. */
		for (int depth = 0; link && depth < MBEDTLS_X509_MAX_VERIFY_CHAIN_SIZE; depth++) {
			if (listed(revocations, link))
				return true;
			link = trusted_issuer(revocations, link);
		}
	}
	return false;
}

void revocations_free(struct revocations *revocations)
{
	if (revocations)
		mbedtls_x509_crl_free(&revocations->lists);
	free(revocations);
}
