// SPDX-License-Identifier: MIT
#include "platform/tls/signature.h"

#include <errno.h>

#include <mbedtls/oid.h>
#include <mbedtls/pk.h>
#include <psa/crypto.h>

#include "platform/tls/sha256.h"

static int check_key(mbedtls_pk_context *key, struct span der, struct key_kind *kind)
{
	mbedtls_ecp_group_id curve;

	if (psa_crypto_init() || mbedtls_pk_parse_public_key(key, der.data, der.bytes))
		return -ENOKEY;
	kind->is_rsa = mbedtls_pk_can_do(key, MBEDTLS_PK_RSA);
	kind->bits = mbedtls_pk_get_bitlen(key);
	if (kind->is_rsa)
		return kind->bits < RSA_MIN_BITS || kind->bits > RSA_MAX_BITS ? -ERANGE : 0;
	/* A system's Mbed TLS knows more curves than the agents do. */
	curve = mbedtls_ecp_keypair_get_group_id(mbedtls_pk_ec(*key));
	return curve == MBEDTLS_ECP_DP_SECP256R1 || curve == MBEDTLS_ECP_DP_SECP384R1 ? 0 : -ENOKEY;
}

static int verify(mbedtls_pk_context *key, const struct signed_bytes *given)
{
	const mbedtls_asn1_buf oid = { MBEDTLS_ASN1_OID, given->algorithm.bytes,
				       (uint8_t *)given->algorithm.data };
	uint8_t hash[MBEDTLS_MD_MAX_SIZE];
	const mbedtls_md_info_t *digest;
	mbedtls_md_type_t digest_type;
	mbedtls_pk_type_t key_type;

	if (mbedtls_oid_get_sig_alg(&oid, &digest_type, &key_type))
		return -ENOTSUP;
	digest = mbedtls_md_info_from_type(digest_type);
	if (mbedtls_md_get_size(digest) < SHA256_BYTES)
		return -ENOTSUP;
	if (mbedtls_md(digest, given->content.data, given->content.bytes, hash) ||
	    mbedtls_pk_verify_ext(key_type, NULL, key, digest_type, hash,
				  mbedtls_md_get_size(digest), given->signature.data,
				  given->signature.bytes))
		return -EKEYREJECTED;
	return 0;
}

int signature_check(const struct signed_bytes *given, struct key_kind *kind)
{
	mbedtls_pk_context key;
	int error;

	mbedtls_pk_init(&key);
	error = check_key(&key, given->public_key, kind);
	if (!error)
		error = verify(&key, given);
	mbedtls_pk_free(&key);
	return error;
}
