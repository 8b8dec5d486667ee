// SPDX-License-Identifier: MIT
#include "platform/tls/certificate.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include <mbedtls/oid.h>
#include <mbedtls/psa_util.h>

#include "platform/net/socket.h"
#include "platform/tls/authority_internal.h"

#define RANDOM	  mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE
#define DN_SIZE	  512
#define TIME_SIZE sizeof("YYYYMMDDhhmmss")

struct issuing {
	mbedtls_x509write_cert draft;
	mbedtls_pk_context key;
	struct authority *signer;
};

static void format_time(char text[TIME_SIZE], uint64_t seconds)
{
	time_t time = (time_t)seconds;
	struct tm fields;

	strftime(text, TIME_SIZE, "%Y%m%d%H%M%S", gmtime_r(&time, &fields));
}

static bool set_serial_and_validity(mbedtls_x509write_cert *draft,
				    const struct certificate_request *request)
{
	char from[TIME_SIZE], until[TIME_SIZE];
	struct serial_number serial = request->serial;

	format_time(from, request->from_s);
	format_time(until, request->until_s);
	return !mbedtls_x509write_crt_set_serial_raw(draft, serial.data, serial.bytes) &&
	       !mbedtls_x509write_crt_set_validity(draft, from, until);
}

static bool set_names(struct issuing *issuing, const struct certificate_request *request)
{
	bool self_signed = !issuing->signer;
	char subject[DN_SIZE], issuer[DN_SIZE];

	snprintf(subject, sizeof(subject), "CN=%.*s", MAX_COMMON_NAME, request->name);
	mbedtls_x509write_crt_set_subject_key(&issuing->draft, &issuing->key);
	mbedtls_x509write_crt_set_issuer_key(&issuing->draft,
					     self_signed ? &issuing->key : &issuing->signer->key);
	if (!self_signed &&
	    mbedtls_x509_dn_gets(issuer, sizeof(issuer), &issuing->signer->certificate.subject) < 0)
		return false;
	return !mbedtls_x509write_crt_set_subject_name(&issuing->draft, subject) &&
	       !mbedtls_x509write_crt_set_issuer_name(&issuing->draft,
						      self_signed ? subject : issuer);
}

static bool set_hosts(mbedtls_x509write_cert *draft, const struct certificate_request *request)
{
	mbedtls_x509_san_list list[CERTIFICATE_MAX_HOSTS] = { 0 };
	uint8_t ips[CERTIFICATE_MAX_HOSTS][IP_MAX_BYTES];

	for (size_t i = 0; i < request->host_count; i++) {
		mbedtls_x509_buf *value = &list[i].node.san.unstructured_name;
		size_t ip_bytes = ip_parse(request->hosts[i], ips[i]);

		list[i].node.type =
			ip_bytes ? MBEDTLS_X509_SAN_IP_ADDRESS : MBEDTLS_X509_SAN_DNS_NAME;
		value->p = ip_bytes ? ips[i] : (uint8_t *)request->hosts[i];
		value->len = ip_bytes ? ip_bytes : strlen(request->hosts[i]);
		list[i].next = i + 1 < request->host_count ? &list[i + 1] : NULL;
	}
	return !request->host_count ||
	       !mbedtls_x509write_crt_set_subject_alternative_name(draft, list);
}

static bool set_role(mbedtls_x509write_cert *draft, enum certificate_role role)
{
	const char *purpose =
		role == CERTIFICATE_AGENT ? MBEDTLS_OID_CLIENT_AUTH : MBEDTLS_OID_SERVER_AUTH;
	mbedtls_asn1_sequence usage = {
		.buf = { MBEDTLS_ASN1_OID, strlen(purpose), (uint8_t *)purpose },
	};

	if (role == CERTIFICATE_CA)
		return !mbedtls_x509write_crt_set_basic_constraints(draft, true, -1) &&
		       !mbedtls_x509write_crt_set_key_usage(
			       draft, MBEDTLS_X509_KU_KEY_CERT_SIGN | MBEDTLS_X509_KU_CRL_SIGN);
	return !mbedtls_x509write_crt_set_basic_constraints(draft, false, -1) &&
	       !mbedtls_x509write_crt_set_key_usage(draft, MBEDTLS_X509_KU_DIGITAL_SIGNATURE) &&
	       !mbedtls_x509write_crt_set_ext_key_usage(draft, &usage);
}

static bool set_key(mbedtls_pk_context *key, struct span given, struct issued_certificate *out)
{
	out->key_pem[0] = '\0';
	if (given.bytes)
		return !mbedtls_pk_parse_public_key(key, given.data, given.bytes);
	return !mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)) &&
	       !mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key), RANDOM) &&
	       !mbedtls_pk_write_key_pem(key, (uint8_t *)out->key_pem, sizeof(out->key_pem));
}

int certificate_issue(struct authority *signer, const struct certificate_request *request,
		      struct issued_certificate *out)
{
	struct issuing issuing = { .signer = signer };
	mbedtls_x509write_cert *draft = &issuing.draft;
	bool made;

	mbedtls_x509write_crt_init(draft);
	mbedtls_pk_init(&issuing.key);
	mbedtls_x509write_crt_set_md_alg(draft, MBEDTLS_MD_SHA256);
	made = !psa_crypto_init() && set_key(&issuing.key, request->public_key, out) &&
	       set_serial_and_validity(draft, request) && set_names(&issuing, request) &&
	       set_hosts(draft, request) && set_role(draft, request->role) &&
	       !mbedtls_x509write_crt_pem(draft, (uint8_t *)out->pem, sizeof(out->pem), RANDOM);
	mbedtls_x509write_crt_free(draft);
	mbedtls_pk_free(&issuing.key);
	return made ? 0 : -EIO;
}
