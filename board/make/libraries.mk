# SPDX-License-Identifier: MIT
# The pinned libraries, and how their sources arrive. Archives go by Debian's file names.

musl_VERSION := 1.2.5
musl_ARCHIVE := musl_$(musl_VERSION).orig.tar.gz
musl_SHA256 := a9a118bbe84d8764da0ea0d28b3ab3fae8477fc7e4085d90102b8596fc7c75e4
musl_URL := https://musl.libc.org/releases/musl-$(musl_VERSION).tar.gz
# Debian's backports of musl's security fixes, among them one for qsort.
musl_PATCHES := musl_1.2.5-3.1~deb13u1.debian.tar.xz \
	46fdfb271edc2f035d8d4063ff2e299734409693e781e69e4b77e0a9a495072e

lz4_VERSION := 1.10.0
lz4_ARCHIVE := lz4_$(lz4_VERSION).orig.tar.gz
lz4_SHA256 := 537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b
lz4_URL := https://github.com/lz4/lz4/releases/download/v$(lz4_VERSION)/lz4-$(lz4_VERSION).tar.gz

mbedtls_VERSION := 3.6.6
mbedtls_ARCHIVE := mbedtls_$(mbedtls_VERSION).orig.tar.bz2
mbedtls_SHA256 := 8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a
mbedtls_URL := https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-$(mbedtls_VERSION)/mbedtls-$(mbedtls_VERSION).tar.bz2

MUSL := $(CACHE)/src/musl-$(musl_VERSION)
LZ4 := $(CACHE)/src/lz4-$(lz4_VERSION)
MBEDTLS := $(CACHE)/src/mbedtls-$(mbedtls_VERSION)

# Listed, because make has to know them before the archive is unpacked.
MBEDTLS_MODULES := aes aesce aesni asn1parse asn1write base64 bignum bignum_core block_cipher \
	chacha20 chachapoly cipher cipher_wrap constant_time ctr_drbg ecdh ecdsa ecp ecp_curves \
	entropy entropy_poll error gcm hkdf hmac_drbg md md5 memory_buffer_alloc oid pem pk pk_ecc \
	pk_wrap pkparse pkwrite platform platform_util poly1305 psa_crypto psa_crypto_aead \
	psa_crypto_cipher psa_crypto_client psa_crypto_driver_wrappers_no_static psa_crypto_ecp \
	psa_crypto_hash psa_crypto_mac psa_crypto_random psa_crypto_rsa psa_crypto_slot_management \
	psa_util rsa rsa_alt_helpers sha1 sha256 sha512 ssl_ciphersuites ssl_client ssl_msg ssl_tls \
	ssl_tls13_client ssl_tls13_generic ssl_tls13_keys ssl_tls13_server threading version x509 \
	x509_create x509_crl x509_crt x509write x509write_crt

ifeq ($(SYSTEM_LIBS),1)
LIBRARY_LDLIBS := -lmbedtls -lmbedx509 -lmbedcrypto -llz4
else
LIBRARY_SOURCES := $(LZ4)/.unpacked $(MBEDTLS)/.unpacked
LIBRARY_OBJECTS := lz4/lz4.o $(MBEDTLS_MODULES:%=mbedtls/%.o)
LIBRARY_CPPFLAGS := -isystem $(LZ4)/lib -isystem $(MBEDTLS)/include \
	-DMBEDTLS_CONFIG_FILE=\"board/make/mbedtls_config.h\"
endif

library = $(firstword $(subst -, ,$*))
$(MUSL)/.unpacked $(LZ4)/.unpacked $(MBEDTLS)/.unpacked: $(CACHE)/src/%/.unpacked:
	@board/make/need tar:tar gzip:gzip bzip2:bzip2 xz:xz-utils patch:patch
	@board/make/fetch $(@D) "$(DOWNLOADS)" $($(library)_URL) \
		$($(library)_ARCHIVE) $($(library)_SHA256) $($(library)_PATCHES)

.PHONY: sources
sources: $(MUSL)/.unpacked $(LIBRARY_SOURCES) ## fetch the libraries, to build offline later
