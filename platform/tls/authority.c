// SPDX-License-Identifier: MIT
/* The reading half of certificate.h. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <mbedtls/oid.h>

#include "platform/net/socket.h"
#include "platform/tls/authority_internal.h"
#include "platform/tls/sha256.h"

#define HOST_SIZE 256

int authority_open(struct authority **authority, const char *pem, const char *key_pem)
{
	struct authority *made = malloc(sizeof(*made));
	int error;

	*authority = made;
	if (!made)
		return -ENOMEM;
	mbedtls_x509_crt_init(&made->certificate);
	mbedtls_pk_init(&made->key);
	error = psa_crypto_init() ? -EIO : pem_parse_chain(&made->certificate, pem);
	if (!error && key_pem)
		error = pem_parse_key(&made->key, &made->certificate, key_pem);
	return error;
}

void authority_free(struct authority *authority)
{
	if (!authority)
		return;
	mbedtls_x509_crt_free(&authority->certificate);
	mbedtls_pk_free(&authority->key);
	free(authority);
}

void authority_id(const struct authority *authority, uint8_t id[AUTHORITY_ID_BYTES])
{
	const mbedtls_x509_buf *key = &authority->certificate.pk_raw;
	uint8_t digest[SHA256_BYTES];

	sha256((struct span){ key->p, key->len }, digest);
	memcpy(id, digest, AUTHORITY_ID_BYTES);
}

uint64_t authority_until_s(const struct authority *authority)
{
	return x509_seconds(&authority->certificate.valid_to);
}

bool serial_number_from(struct serial_number *serial, const mbedtls_x509_buf *buffer)
{
	if (!buffer->len || buffer->len > SERIAL_MAX_BYTES)
		return false;
	serial->bytes = (uint8_t)buffer->len;
	memcpy(serial->data, buffer->p, buffer->len);
	return true;
}

static bool serves_as(const mbedtls_x509_crt *certificate, const char *usage)
{
	return !mbedtls_x509_crt_check_extended_key_usage(certificate, usage, strlen(usage));
}

static enum certificate_role role_of(const mbedtls_x509_crt *certificate)
{
	bool agent = serves_as(certificate, MBEDTLS_OID_CLIENT_AUTH);

	if (agent == serves_as(certificate, MBEDTLS_OID_SERVER_AUTH))
		return CERTIFICATE_OTHER;
	return agent ? CERTIFICATE_AGENT : CERTIFICATE_COLLECTOR;
}

static void read_common_name(char name[HOST_SIZE], const mbedtls_x509_crt *certificate)
{
	for (const mbedtls_x509_name *part = &certificate->subject; part; part = part->next)
		if (!MBEDTLS_OID_CMP(MBEDTLS_OID_AT_CN, &part->oid))
			snprintf(name, HOST_SIZE, "%.*s", (int)part->val.len, part->val.p);
}

/* False for an alternative name of another kind, such as a mail address. */
static bool read_host(char host[HOST_SIZE], const mbedtls_x509_buf *alternative)
{
	int kind = alternative->tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
	size_t bytes = alternative->len;

	if (kind == MBEDTLS_X509_SAN_DNS_NAME)
		return snprintf(host, HOST_SIZE, "%.*s", (int)bytes, alternative->p) > 0;
	return kind == MBEDTLS_X509_SAN_IP_ADDRESS &&
	       (bytes == sizeof(struct in_addr) || bytes == sizeof(struct in6_addr)) &&
	       inet_ntop(bytes == sizeof(struct in_addr) ? AF_INET : AF_INET6, alternative->p, host,
			 HOST_SIZE);
}

/* An IPv6 address has many spellings. */
static bool same_host(const char *a, const char *b)
{
	uint8_t a_ip[IP_MAX_BYTES], b_ip[IP_MAX_BYTES];
	size_t bytes = ip_parse(a, a_ip);

	return bytes ? ip_parse(b, b_ip) == bytes && !memcmp(a_ip, b_ip, bytes) : !strcmp(a, b);
}

static void read_names(struct found_certificate *found, const mbedtls_x509_crt *certificate)
{
	const mbedtls_x509_sequence *next =
		found->role == CERTIFICATE_COLLECTOR ? &certificate->subject_alt_names : NULL;
	char name[HOST_SIZE] = "", host[HOST_SIZE], others[CERTIFICATE_NAMES_SIZE - HOST_SIZE] = "";

	read_common_name(name, certificate);
	for (; next; next = next->next) {
		size_t used = strlen(others);

		if (!read_host(host, &next->buf) || same_host(name, host))
			continue;
		/* A common name holds only the start of a long host name. */
		if (strlen(name) == MAX_COMMON_NAME && !strncmp(name, host, MAX_COMMON_NAME))
			memcpy(name, host, sizeof(name));
		else if (used + strlen(host) + 1 < sizeof(others))
			snprintf(others + used, sizeof(others) - used, ",%s", host);
	}
	snprintf(found->names, sizeof(found->names), "%s%s", name, others);
}

bool authority_find(const struct authority *authority, const char *pem, certificate_visitor *visit,
		    void *context)
{
	const mbedtls_x509_name *issuer = &authority->certificate.subject;
	mbedtls_x509_crt chain;
	bool all_read;

	mbedtls_x509_crt_init(&chain);
	/* The parser keeps those that it can read. */
	all_read = !strstr(pem, "-----BEGIN CERTIFICATE-----") || !pem_parse_chain(&chain, pem);
	for (const mbedtls_x509_crt *next = &chain; next && next->raw.len; next = next->next) {
		struct found_certificate found = { .role = role_of(next),
						   .from_s = x509_seconds(&next->valid_from),
						   .until_s = x509_seconds(&next->valid_to),
						   .is_first = next == &chain,
						   .parsed = next };

		if (!x509_same_name(&next->issuer, issuer) ||
		    x509_same_name(&next->subject, issuer) ||
		    !serial_number_from(&found.serial, &next->serial))
			continue;
		read_names(&found, next);
		visit(context, &found);
	}
	mbedtls_x509_crt_free(&chain);
	return all_read;
}

bool authority_signed(const struct authority *authority, const struct found_certificate *found)
{
	const mbedtls_x509_crt *certificate = found->parsed;
	const mbedtls_x509_buf *signature = &certificate->MBEDTLS_PRIVATE(sig);
	mbedtls_md_type_t type = certificate->MBEDTLS_PRIVATE(sig_md);
	const mbedtls_md_info_t *digest = mbedtls_md_info_from_type(type);
	uint8_t hash[MBEDTLS_MD_MAX_SIZE];

	return !mbedtls_md(digest, certificate->tbs.p, certificate->tbs.len, hash) &&
	       !mbedtls_pk_verify_ext(certificate->MBEDTLS_PRIVATE(sig_pk),
				      certificate->MBEDTLS_PRIVATE(sig_opts),
				      (mbedtls_pk_context *)&authority->certificate.pk, type, hash,
				      mbedtls_md_get_size(digest), signature->p, signature->len);
}
