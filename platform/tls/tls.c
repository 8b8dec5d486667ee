// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>

#include <mbedtls/oid.h>
#include <mbedtls/platform.h>

#include "platform/base/clock.h"
#include "platform/net/socket.h"
#include "platform/tls/tls_internal.h"

#define FAILURE_SIZE 160

/* A record that holds an alert in the clear: type, version, length, level, description. */
#define PLAIN_ALERT_HEADER	   "\x15\x03\x03\x00\x02"
#define PLAIN_ALERT_DESCRIPTION_AT 6

/* RFC 8446, section 5.5, allows an AES-GCM key 2^24.5 full records. ChaCha20 has no such limit. */
#define AES_KEY_RECORDS ((uint64_t)1 << 24)

struct tls {
	mbedtls_ssl_context ssl;
	int fd;
	int socket_error, error;
	bool verified, foreign;
	uint32_t fault_flags;
	char failure[FAILURE_SIZE];
};

#define FAULT(flags, alert, text)                          \
	{                                                  \
		flags, MBEDTLS_SSL_ALERT_MSG_##alert, text \
	}

/* What can be wrong with a certificate, gravest first, and the alert that tells the peer. */
static const struct fault {
	uint32_t flags;
	uint8_t alert;
	const char *text;
} faults[] = {
	FAULT(MBEDTLS_X509_BADCERT_MISSING, CERT_REQUIRED, "is missing"),
	FAULT(MBEDTLS_X509_BADCERT_NOT_TRUSTED, UNKNOWN_CA, "is signed by an unknown CA"),
	FAULT(MBEDTLS_X509_BADCERT_CN_MISMATCH, BAD_CERT,
	      "is for another name than the agent connected to"),
	FAULT(MBEDTLS_X509_BADCERT_KEY_USAGE | MBEDTLS_X509_BADCERT_EXT_KEY_USAGE, UNSUPPORTED_CERT,
	      "is not meant for this role"),
	FAULT(MBEDTLS_X509_BADCERT_EXPIRED, CERT_EXPIRED, "has expired"),
	FAULT(MBEDTLS_X509_BADCERT_REVOKED, CERT_REVOKED, "is revoked"),
	FAULT(MBEDTLS_X509_BADCERT_FUTURE, CERT_UNKNOWN, "is not valid yet (check the clocks)"),
	FAULT(UINT32_MAX, ACCESS_DENIED, "has a weak key or hash, or is otherwise unusable"),
};

static PRINTF_LIKE(3) int stick(struct tls *tls, int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(tls->failure, sizeof(tls->failure), format, arguments);
	va_end(arguments);
	tls->error = error;
	return error;
}

static const struct fault *gravest_fault(uint32_t flags)
{
	const struct fault *fault = faults;

	while (!(fault->flags & flags))
		fault++;
	return fault;
}

static const struct fault *refuse_peer(struct tls *tls, uint32_t flags)
{
	const struct fault *fault = gravest_fault(flags);

	tls->fault_flags = fault->flags;
	stick(tls, -EKEYREJECTED, "its certificate %s", fault->text);
	return fault;
}

static int take_alert(struct tls *tls, uint8_t alert)
{
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (faults[i].alert != alert)
			continue;
		tls->fault_flags = faults[i].flags;
		return stick(tls, -EKEYREJECTED, "it refused our certificate, which %s",
			     faults[i].text);
	}
	return stick(tls, -EPROTO, "it ended the connection with TLS alert %u", alert);
}

/* Mbed TLS 3.6 has no call that gives a received alert, so it is read from the record. */
static int convert(struct tls *tls, int result)
{
	const uint8_t *record = tls->ssl.MBEDTLS_PRIVATE(in_hdr);

	if (result >= 0)
		return result;
	if (result == MBEDTLS_ERR_SSL_WANT_READ || result == MBEDTLS_ERR_SSL_WANT_WRITE)
		return -EAGAIN;
	if (result == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE)
		return take_alert(tls, tls->ssl.MBEDTLS_PRIVATE(in_msg)[1]);
	/* A client refuses before it has begun to encrypt, which the server takes for damage. */
	if (!tls->verified && !memcmp(record, PLAIN_ALERT_HEADER, sizeof(PLAIN_ALERT_HEADER) - 1))
		return take_alert(tls, record[PLAIN_ALERT_DESCRIPTION_AT]);
	if (result == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY)
		return stick(tls, -ESHUTDOWN, "it closed the connection");
	/* A peer that has closed is reported alike, whether a read or a write notices it. */
	if (tls->socket_error && tls->socket_error != -EPIPE)
		return stick(tls, tls->socket_error, "%s", strerror(-tls->socket_error));
	if (tls->socket_error || result == MBEDTLS_ERR_SSL_CONN_EOF)
		return stick(tls, -ECONNRESET, "the connection was cut");
	return stick(tls, -EPROTO, "%s (Mbed TLS error -0x%04x)",
		     tls->verified ? "TLS failed" : "the TLS 1.3 handshake failed", -result);
}

static int transferred(struct tls *tls, ssize_t result, int when_blocked)
{
	if (result >= 0)
		return (int)result;
	if (result == -EAGAIN)
		return when_blocked;
	tls->socket_error = (int)result;
	return MBEDTLS_ERR_SSL_CONN_EOF;
}

static int send_bytes(void *context, const unsigned char *data, size_t bytes)
{
	struct tls *tls = context;

	return transferred(tls, socket_write(tls->fd, data, bytes), MBEDTLS_ERR_SSL_WANT_WRITE);
}

static int receive_bytes(void *context, unsigned char *buffer, size_t bytes)
{
	struct tls *tls = context;

	return transferred(tls, socket_read(tls->fd, buffer, bytes), MBEDTLS_ERR_SSL_WANT_READ);
}

static void judge_by_build_date(const mbedtls_x509_crt *certificate, uint32_t *flags)
{
	mbedtls_x509_time built;

	*flags &= ~(uint32_t)(MBEDTLS_X509_BADCERT_FUTURE | MBEDTLS_X509_BADCRL_FUTURE);
	if (mbedtls_x509_time_gmtime((mbedtls_time_t)clock_build_s(), &built) ||
	    mbedtls_x509_time_cmp(&certificate->valid_to, &built) < 0)
		*flags |= MBEDTLS_X509_BADCERT_EXPIRED;
}

/* Called from the root down. An untrusted chain gets no other flag, so the alert says that. */
static int review_certificate(void *context, mbedtls_x509_crt *certificate, int depth,
			      uint32_t *flags)
{
	struct tls *tls = context;

	(void)depth;
	if (clock_is_unset())
		judge_by_build_date(certificate, flags);
	tls->foreign |= (*flags & MBEDTLS_X509_BADCERT_NOT_TRUSTED) != 0;
	if (tls->foreign)
		*flags = MBEDTLS_X509_BADCERT_NOT_TRUSTED;
	return 0;
}

struct tls *tls_open(const struct tls_credentials *credentials, int fd, const char *host)
{
	struct tls *tls = mbedtls_calloc(1, sizeof(*tls));

	if (!tls)
		return NULL;
	tls->fd = fd;
	mbedtls_ssl_init(&tls->ssl);
	if (mbedtls_ssl_setup(&tls->ssl, &credentials->config) ||
	    (credentials->role == TLS_AGENT && mbedtls_ssl_set_hostname(&tls->ssl, host))) {
		tls_free(tls);
		return NULL;
	}
	mbedtls_ssl_set_bio(&tls->ssl, tls, send_bytes, receive_bytes, NULL);
	mbedtls_ssl_set_verify(&tls->ssl, review_certificate, tls);
	return tls;
}

void tls_free(struct tls *tls)
{
	if (!tls)
		return;
	mbedtls_ssl_free(&tls->ssl);
	mbedtls_free(tls);
}

int tls_handshake(struct tls *tls)
{
	uint32_t flags;
	int result;

	if (tls->error || tls->verified)
		return tls->error;
	result = mbedtls_ssl_handshake(&tls->ssl);
	flags = mbedtls_ssl_get_verify_result(&tls->ssl);
	if (flags && (result == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED ||
		      result == MBEDTLS_ERR_SSL_BAD_CERTIFICATE))
		refuse_peer(tls, flags == UINT32_MAX ? MBEDTLS_X509_BADCERT_OTHER : flags);
	else if (result)
		return convert(tls, result);
	else if (flags)
		mbedtls_ssl_send_alert_message(&tls->ssl, MBEDTLS_SSL_ALERT_LEVEL_FATAL,
					       refuse_peer(tls, flags)->alert);
	else
		tls->verified = true;
	return tls->error;
}

ssize_t tls_read(struct tls *tls, void *buffer, size_t bytes)
{
	int result = tls_handshake(tls);

	if (result)
		return result;
	result = mbedtls_ssl_read(&tls->ssl, buffer, bytes);
	return convert(tls, result ? result : MBEDTLS_ERR_SSL_CONN_EOF);
}

static bool record_waits(const struct tls *tls)
{
	return tls->ssl.MBEDTLS_PRIVATE(out_left);
}

int tls_flush(struct tls *tls)
{
	int error = tls_handshake(tls);

	/* While a record waits, a write only flushes it. */
	if (!error && record_waits(tls))
		return convert(tls, mbedtls_ssl_write(&tls->ssl, NULL, 0));
	return error;
}

ssize_t tls_write(struct tls *tls, struct span data)
{
	size_t bytes = MIN(data.bytes, TLS_RECORD_BYTES);
	int result = tls_flush(tls);

	if (result || !bytes)
		return result;
	result = convert(tls, mbedtls_ssl_write(&tls->ssl, data.data, bytes));
	if (result != -EAGAIN)
		return result;
	return MIN((int)bytes, mbedtls_ssl_get_max_out_record_payload(&tls->ssl));
}

short tls_events(const struct tls *tls)
{
	if (!record_waits(tls))
		return POLLIN;
	return tls->verified ? POLLIN | POLLOUT : POLLOUT;
}

/* Mbed TLS 3.6 cannot update a key, and has no call that gives the number of the next record. */
bool tls_key_is_spent(const struct tls *tls)
{
	uint64_t records = __builtin_bswap64(load_le64(tls->ssl.MBEDTLS_PRIVATE(cur_out_ctr)));

	return records >= AES_KEY_RECORDS && mbedtls_ssl_get_ciphersuite_id_from_ssl(&tls->ssl) !=
						     MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256;
}

void tls_end(struct tls *tls)
{
	if (tls->verified && (!tls->error || tls->error == -ESHUTDOWN))
		mbedtls_ssl_close_notify(&tls->ssl);
}

void tls_refuse_revoked(struct tls *tls)
{
	mbedtls_ssl_send_alert_message(&tls->ssl, MBEDTLS_SSL_ALERT_LEVEL_FATAL,
				       refuse_peer(tls, MBEDTLS_X509_BADCERT_REVOKED)->alert);
}

bool tls_certificate_outdated(const struct tls *tls)
{
	return tls->fault_flags == MBEDTLS_X509_BADCERT_EXPIRED ||
	       tls->fault_flags == MBEDTLS_X509_BADCERT_FUTURE ||
	       tls->fault_flags == MBEDTLS_X509_BADCERT_REVOKED;
}

const mbedtls_x509_crt *tls_peer_chain(const struct tls *tls)
{
	return tls->verified ? mbedtls_ssl_get_peer_cert(&tls->ssl) : NULL;
}

const char *tls_failure(const struct tls *tls)
{
	return tls->failure;
}

static void common_name(const mbedtls_x509_crt *certificate, char name[TLS_NAME_SIZE])
{
	size_t names = 0, length = 0;

	for (const mbedtls_x509_name *part = certificate ? &certificate->subject : NULL; part;
	     part = part->next) {
		if (MBEDTLS_OID_CMP(MBEDTLS_OID_AT_CN, &part->oid))
			continue;
		names++;
		/* A name with a NUL in it must not pass for the shorter name. */
		for (length = 0; length < MIN(part->val.len, TLS_NAME_SIZE - 1); length++)
			name[length] = part->val.p[length] ? (char)part->val.p[length] : '?';
	}
	name[names == 1 ? length : 0] = '\0';
}

void tls_peer_name(const struct tls *tls, char name[TLS_NAME_SIZE])
{
	common_name(tls_peer_chain(tls), name);
}

static int review_own(void *unused, mbedtls_x509_crt *certificate, int depth, uint32_t *flags)
{
	(void)unused;
	(void)depth;
	if (clock_is_unset())
		judge_by_build_date(certificate, flags);
	return 0;
}

/* Mbed TLS also takes a root from before version 3, and a peer's own self-signed certificate. */
static bool can_vouch(mbedtls_x509_crt *trusted)
{
	uint32_t flags =
		mbedtls_x509_time_is_past(&trusted->valid_to) ? MBEDTLS_X509_BADCERT_EXPIRED : 0;

	review_own(NULL, trusted, 0, &flags);
	return !flags && (trusted->MBEDTLS_PRIVATE(ca_istrue) || trusted->version < 3 ||
			  x509_same_name(&trusted->issuer, &trusted->subject));
}

void tls_credentials_review(struct tls_credentials *credentials, struct tls_review *review)
{
	const uint32_t uncertain = MBEDTLS_X509_BADCERT_FUTURE | MBEDTLS_X509_BADCERT_NOT_TRUSTED;
	uint32_t flags = 0;

	mbedtls_x509_crt_verify(&credentials->chain, &credentials->trusted, NULL, NULL, &flags,
				review_own, NULL);
	/* All ones stand for a failure of the check itself, which tells nothing. */
	flags = flags == UINT32_MAX ? 0 : flags;
	*review = (struct tls_review){
		.fault = flags & ~uncertain ? gravest_fault(flags & ~uncertain)->text : NULL,
		.early = flags & MBEDTLS_X509_BADCERT_FUTURE,
		.foreign = flags & MBEDTLS_X509_BADCERT_NOT_TRUSTED,
		.trusts_nobody = true,
	};
	for (mbedtls_x509_crt *trusted = &credentials->trusted; trusted; trusted = trusted->next)
		review->trusts_nobody &= !can_vouch(trusted);
	common_name(&credentials->chain, review->name);
}
