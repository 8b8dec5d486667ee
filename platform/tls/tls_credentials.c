// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/auxv.h>
#include <sys/random.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <mbedtls/memory_buffer_alloc.h>
#include <mbedtls/oid.h>
#include <mbedtls/platform.h>
#include <mbedtls/psa_util.h>

#include "platform/base/random.h"
#include "platform/process/memory.h"
#include "platform/tls/tls_internal.h"

/* Two record buffers of 17 KiB, a peer's chain of up to 16 KiB, and arithmetic on 4096-bit RSA
 * keys. */
#define ARENA_CONNECTION_BYTES	 ((size_t)112 << 10)
#define ARENA_BYTES_PER_PEM_BYTE 4

/*
 * A collector takes the first of the agent's suites that it has too. AES is the faster one given
 * instructions for it, but without them it is slow and its timing depends on the key. So a side
 * that lacks them leaves AES-128 out, and the two then agree on ChaCha20.
 */
static const int aes_first[] = { MBEDTLS_TLS1_3_AES_128_GCM_SHA256,
				 MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256,
				 MBEDTLS_TLS1_3_AES_256_GCM_SHA384, 0 };
static const int chacha_first[] = { MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256,
				    MBEDTLS_TLS1_3_AES_256_GCM_SHA384, 0 };

/* Handshakes limit how fast a fleet reconnects, and Mbed TLS is quicker at P-256 than X25519. */
static const uint16_t groups[] = { MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1,
				   MBEDTLS_SSL_IANA_TLS_GROUP_X25519,
				   MBEDTLS_SSL_IANA_TLS_GROUP_SECP384R1, 0 };

#ifdef MBEDTLS_PSA_CRYPTO_EXTERNAL_RNG
/* Under musl, Mbed TLS's own source is fopen("/dev/urandom"), which allocates at each reseed. */
psa_status_t mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t *context,
					     uint8_t *output, size_t output_size,
					     size_t *output_length)
{
	(void)context;
	for (*output_length = 0; *output_length < output_size;) {
		ssize_t got = getrandom(output + *output_length, output_size - *output_length, 0);

		if (got >= 0)
			*output_length += (size_t)got;
		else if (errno != EINTR)
			return PSA_ERROR_INSUFFICIENT_ENTROPY;
	}
	return PSA_SUCCESS;
}
#endif

size_t tls_arena_bytes(size_t pem_bytes)
{
#ifdef MBEDTLS_MEMORY_BUFFER_ALLOC_C
	return ARENA_CONNECTION_BYTES + ARENA_BYTES_PER_PEM_BYTE * pem_bytes;
#else
	(void)pem_bytes;
	return 0;
#endif
}

int tls_use_arena(size_t pem_bytes)
{
/* A system's Mbed TLS may lack this allocator, and then uses the heap. */
#ifdef MBEDTLS_MEMORY_BUFFER_ALLOC_C
	static uint8_t *arena;
	size_t bytes = tls_arena_bytes(pem_bytes);

	if (arena)
		return 0;
	arena = memory_reserve(bytes);
	if (!arena)
		return -ENOMEM;
	mbedtls_memory_buffer_alloc_init(arena, bytes);
#else
	(void)pem_bytes;
#endif
	return 0;
}

bool tls_is_thread_safe(void)
{
#ifdef MBEDTLS_THREADING_C
	return true;
#else
	return false;
#endif
}

int pem_parse_chain(mbedtls_x509_crt *chain, const char *pem)
{
	int unreadable = mbedtls_x509_crt_parse(chain, (const uint8_t *)pem, strlen(pem) + 1);

	return unreadable == MBEDTLS_ERR_X509_ALLOC_FAILED ? -ENOMEM : unreadable ? -EBADMSG : 0;
}

/* Loading a key needs random bytes only for blinding, so it need not wait for entropy at boot. */
static int blinding(void *unused, unsigned char *out, size_t bytes)
{
	(void)unused;
	random_fill(out, bytes);
	return 0;
}

int pem_parse_key(mbedtls_pk_context *key, const mbedtls_x509_crt *certificate, const char *pem)
{
	if (mbedtls_pk_parse_key(key, (const uint8_t *)pem, strlen(pem) + 1, NULL, 0, blinding,
				 NULL))
		return strstr(pem, "ENCRYPTED") ? -EACCES : -EBADMSG;
	return mbedtls_pk_check_pair(&certificate->pk, key, blinding, NULL) ? -EKEYREJECTED : 0;
}

static bool has_aes_instructions(void)
{
#if defined(__x86_64__) && defined(MBEDTLS_AESNI_C)
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_AES) && (ecx & bit_PCLMUL);
#elif defined(__aarch64__) && defined(MBEDTLS_AESCE_C)
	return (getauxval(AT_HWCAP) & HWCAP_AES) && (getauxval(AT_HWCAP) & HWCAP_PMULL);
#else
	return false;
#endif
}

struct tls_credentials *tls_credentials_new(enum tls_role role)
{
	struct tls_credentials *credentials = mbedtls_calloc(1, sizeof(*credentials));
	bool agent = role == TLS_AGENT;
	mbedtls_ssl_config *config;

	if (!credentials)
		return NULL;
	config = &credentials->config;
	credentials->role = role;
	mbedtls_ssl_config_init(config);
	mbedtls_x509_crt_init(&credentials->trusted);
	mbedtls_x509_crt_init(&credentials->chain);
	mbedtls_pk_init(&credentials->key);
	if (psa_crypto_init() ||
	    mbedtls_ssl_config_defaults(config,
					agent ? MBEDTLS_SSL_IS_CLIENT : MBEDTLS_SSL_IS_SERVER,
					MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT)) {
		tls_credentials_free(credentials);
		return NULL;
	}
	mbedtls_ssl_conf_min_tls_version(config, MBEDTLS_SSL_VERSION_TLS1_3);
	mbedtls_ssl_conf_groups(config, groups);
	mbedtls_ssl_conf_ciphersuites(config, has_aes_instructions() ? aes_first : chacha_first);
	mbedtls_ssl_conf_rng(config, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE);
	mbedtls_ssl_conf_ca_chain(config, &credentials->trusted, NULL);
	/*
	 * A server of Mbed TLS 3.6 would send its refusal under keys that the client has already
	 * left behind. So tls_handshake() enforces the result, once its alert can be read.
	 */
	mbedtls_ssl_conf_authmode(config, agent ? MBEDTLS_SSL_VERIFY_REQUIRED
						: MBEDTLS_SSL_VERIFY_OPTIONAL);
	return credentials;
}

int tls_credentials_trust(struct tls_credentials *credentials, const char *pem)
{
	int error = pem_parse_chain(&credentials->trusted, pem);

	/* A bundle may also hold CAs with algorithms that this build lacks. */
	return credentials->trusted.raw.len && error != -ENOMEM ? 0 : error;
}

int tls_credentials_certificate(struct tls_credentials *credentials, const char *pem)
{
	int error = pem_parse_chain(&credentials->chain, pem);
	const char *usage =
		credentials->role == TLS_AGENT ? MBEDTLS_OID_CLIENT_AUTH : MBEDTLS_OID_SERVER_AUTH;

	/* Otherwise each handshake would fail. */
	if (!error &&
	    (mbedtls_x509_crt_check_key_usage(&credentials->chain,
					      MBEDTLS_X509_KU_DIGITAL_SIGNATURE) ||
	     mbedtls_x509_crt_check_extended_key_usage(&credentials->chain, usage, strlen(usage))))
		return -EKEYREJECTED;
	return error;
}

int tls_credentials_key(struct tls_credentials *credentials, const char *pem)
{
	int error = pem_parse_key(&credentials->key, &credentials->chain, pem);

	if (!error &&
	    mbedtls_ssl_conf_own_cert(&credentials->config, &credentials->chain, &credentials->key))
		return -ENOMEM;
	return error;
}

void tls_credentials_free(struct tls_credentials *credentials)
{
	if (!credentials)
		return;
	mbedtls_ssl_config_free(&credentials->config);
	mbedtls_x509_crt_free(&credentials->trusted);
	mbedtls_x509_crt_free(&credentials->chain);
	mbedtls_pk_free(&credentials->key);
	mbedtls_free(credentials);
}
