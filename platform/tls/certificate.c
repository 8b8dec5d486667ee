// SPDX-License-Identifier: MIT
#include "platform/tls/certificate.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include <mbedtls/oid.h>
#include <mbedtls/psa_util.h>

#include "platform/net/socket.h"
#include "platform/tls/tls_internal.h"

#define RANDOM		mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE
#define SERIAL_BYTES	16
#define DN_SIZE		512
#define MAX_COMMON_NAME 64
#define TIME_SIZE	sizeof("YYYYMMDDhhmmss")

struct issuing {
	mbedtls_x509write_cert draft;
	mbedtls_pk_context key, ca_key;
	mbedtls_x509_crt ca;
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
	uint8_t serial[SERIAL_BYTES] = { 1 }; /* Positive, and with no leading zero. */

	format_time(from, request->from_s);
	format_time(until, request->until_s);
	return !psa_generate_random(serial + 1, sizeof(serial) - 1) &&
	       !mbedtls_x509write_crt_set_serial_raw(draft, serial, sizeof(serial)) &&
	       !mbedtls_x509write_crt_set_validity(draft, from, until);
}

static bool set_names(struct issuing *issuing, const struct certificate_request *request)
{
	bool self_signed = request->role == CERTIFICATE_CA;
	char subject[DN_SIZE], issuer[DN_SIZE];

	snprintf(subject, sizeof(subject), "CN=%.*s", MAX_COMMON_NAME, request->name);
	mbedtls_x509write_crt_set_subject_key(&issuing->draft, &issuing->key);
	mbedtls_x509write_crt_set_issuer_key(&issuing->draft,
					     self_signed ? &issuing->key : &issuing->ca_key);
	if (!self_signed && mbedtls_x509_dn_gets(issuer, sizeof(issuer), &issuing->ca.subject) < 0)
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

static bool issue(struct issuing *issuing, const struct certificate_request *request,
		  struct issued_certificate *out)
{
	mbedtls_x509write_cert *draft = &issuing->draft;
	mbedtls_pk_context *key = &issuing->key;

	mbedtls_x509write_crt_set_md_alg(draft, MBEDTLS_MD_SHA256);
	return !mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)) &&
	       !mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key), RANDOM) &&
	       set_serial_and_validity(draft, request) && set_names(issuing, request) &&
	       set_hosts(draft, request) && set_role(draft, request->role) &&
	       !mbedtls_x509write_crt_pem(draft, (uint8_t *)out->pem, sizeof(out->pem), RANDOM) &&
	       !mbedtls_pk_write_key_pem(key, (uint8_t *)out->key_pem, sizeof(out->key_pem));
}

int certificate_issue(const struct certificate_request *request, struct issued_certificate *out)
{
	struct issuing issuing;
	int error = psa_crypto_init() ? -EIO : 0;

	mbedtls_x509write_crt_init(&issuing.draft);
	mbedtls_pk_init(&issuing.key);
	mbedtls_pk_init(&issuing.ca_key);
	mbedtls_x509_crt_init(&issuing.ca);
	if (!error && request->role != CERTIFICATE_CA) {
		error = pem_parse_chain(&issuing.ca, request->ca_pem);
		if (!error)
			error = pem_parse_key(&issuing.ca_key, &issuing.ca, request->ca_key_pem);
	}
	if (!error && !issue(&issuing, request, out))
		error = -EIO;
	mbedtls_x509write_crt_free(&issuing.draft);
	mbedtls_pk_free(&issuing.key);
	mbedtls_pk_free(&issuing.ca_key);
	mbedtls_x509_crt_free(&issuing.ca);
	return error;
}
