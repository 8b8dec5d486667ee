/* SPDX-License-Identifier: MIT */
/* The parts of Mbed TLS that auxtap uses. */
#ifndef AUXTAP_MBEDTLS_CONFIG_H
#define AUXTAP_MBEDTLS_CONFIG_H

#include "board.h"

/*
 * A board is a TLS server if its list of commands has collect. The preprocessor takes the name of
 * any other command, NEEDS_TLS_SERVER_record for example, as 0.
 */
#define NEEDS_TLS_SERVER_collect     1
#define OR_NEEDS_TLS_SERVER(command) || NEEDS_TLS_SERVER_##command
#define BOARD_TLS_SERVER	     (0 BOARD_COMMANDS(OR_NEEDS_TLS_SERVER))

/* Platform */
#define MBEDTLS_HAVE_ASM
#define MBEDTLS_HAVE_TIME
#define MBEDTLS_HAVE_TIME_DATE
#define MBEDTLS_PLATFORM_C
#define MBEDTLS_PLATFORM_MEMORY
#define MBEDTLS_MEMORY_BUFFER_ALLOC_C
#define MBEDTLS_MEMORY_ALIGN_MULTIPLE 8
/* Only a collector has two threads in the library at once. */
#if BOARD_TLS_SERVER
#define MBEDTLS_THREADING_C
#define MBEDTLS_THREADING_PTHREAD
#endif
#define MBEDTLS_VERSION_C

/* TLS 1.3 */
#define MBEDTLS_SSL_TLS_C
#define MBEDTLS_SSL_CLI_C
#if BOARD_TLS_SERVER
#define MBEDTLS_SSL_SRV_C
#endif
#define MBEDTLS_SSL_PROTO_TLS1_3
#define MBEDTLS_SSL_TLS1_3_COMPATIBILITY_MODE
#define MBEDTLS_SSL_TLS1_3_KEY_EXCHANGE_MODE_EPHEMERAL_ENABLED
#define MBEDTLS_SSL_KEEP_PEER_CERTIFICATE
#define MBEDTLS_SSL_SERVER_NAME_INDICATION
#define MBEDTLS_SSL_ALL_ALERT_MESSAGES
#define MBEDTLS_PSA_CRYPTO_C
/* An agent has one connection, whose keys fit the fixed store. */
#if BOARD_TLS_SERVER
#define MBEDTLS_PSA_KEY_STORE_DYNAMIC
#endif
/* Otherwise every record is copied through the heap on its way to the cipher. */
#define MBEDTLS_PSA_ASSUME_EXCLUSIVE_BUFFERS

/* Ciphers, hashes and random numbers */
#define MBEDTLS_CIPHER_C
#define MBEDTLS_CHACHA20_C
#define MBEDTLS_POLY1305_C
#define MBEDTLS_CHACHAPOLY_C
#if BOARD_TLS_SERVER
#define MBEDTLS_AES_C
#define MBEDTLS_AESNI_C
#define MBEDTLS_AESCE_C
#define MBEDTLS_GCM_C
#else
/* Every collector speaks ChaCha20, and only the handshake hashes. */
#define MBEDTLS_SHA256_SMALLER
#define MBEDTLS_SHA512_SMALLER
#define MBEDTLS_ECP_FIXED_POINT_OPTIM 0
/* The default list of suites is never used, and no OID is ever shown by name. */
#define MBEDTLS_SSL_CIPHERSUITES      MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256
#define MBEDTLS_X509_REMOVE_INFO
#endif
#define MBEDTLS_MD_C
#define MBEDTLS_SHA256_C
#define MBEDTLS_HKDF_C
/* The kernel is the generator: see platform/tls/tls_credentials.c. */
#define MBEDTLS_PSA_CRYPTO_EXTERNAL_RNG

/* Public keys */
#define MBEDTLS_BIGNUM_C
#define MBEDTLS_ECP_C
#define MBEDTLS_ECP_NIST_OPTIM
#define MBEDTLS_ECP_DP_CURVE25519_ENABLED
#define MBEDTLS_ECP_DP_SECP256R1_ENABLED
#define MBEDTLS_ECDH_C
#define MBEDTLS_ECDSA_C
#define MBEDTLS_PK_C
#define MBEDTLS_PK_PARSE_C
#define MBEDTLS_PK_WRITE_C

/* For certificates of another CA than keygen, which uses only P-256 and SHA-256. */
#ifndef BOARD_TLS_P256_ONLY
#define MBEDTLS_SHA384_C
#define MBEDTLS_SHA512_C
#define MBEDTLS_ECP_DP_SECP384R1_ENABLED
#define MBEDTLS_RSA_C
#define MBEDTLS_PKCS1_V15
#define MBEDTLS_PKCS1_V21
#define MBEDTLS_X509_RSASSA_PSS_SUPPORT
#endif

#if !BOARD_TLS_SERVER
/* Signatures do not go through PSA, so it needs only what the key schedule and the records do. */
#define MBEDTLS_PSA_CRYPTO_CONFIG
#define MBEDTLS_PSA_CRYPTO_CONFIG_FILE		MBEDTLS_CONFIG_FILE
#define PSA_WANT_ALG_CHACHA20_POLY1305		1
#define PSA_WANT_ALG_ECDH			1
#define PSA_WANT_ALG_HKDF_EXPAND		1
#define PSA_WANT_ALG_HKDF_EXTRACT		1
#define PSA_WANT_ALG_HMAC			1
#define PSA_WANT_KEY_TYPE_CHACHA20		1
#define PSA_WANT_KEY_TYPE_DERIVE		1
#define PSA_WANT_KEY_TYPE_ECC_KEY_PAIR_BASIC	1
#define PSA_WANT_KEY_TYPE_ECC_KEY_PAIR_GENERATE 1
#define PSA_WANT_KEY_TYPE_HMAC			1
#define PSA_WANT_KEY_TYPE_RAW_DATA		1
#endif

/* Certificates. The linker drops the writers from a board without keygen. */
#define MBEDTLS_ASN1_PARSE_C
#define MBEDTLS_ASN1_WRITE_C
#define MBEDTLS_BASE64_C
#define MBEDTLS_OID_C
#define MBEDTLS_PEM_PARSE_C
#define MBEDTLS_PEM_WRITE_C
#define MBEDTLS_X509_USE_C
#define MBEDTLS_X509_CRT_PARSE_C
#define MBEDTLS_X509_CRL_PARSE_C
#define MBEDTLS_X509_CREATE_C
#define MBEDTLS_X509_CRT_WRITE_C

#endif
