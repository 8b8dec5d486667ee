# SPDX-License-Identifier: MIT
# A sysroot like an image build's, for tests/e2e/board/test_image.py: this machine's glibc, with lz4 and
# Mbed TLS in their stock configuration.

STOCK := $(CACHE)/stock-$(lz4_VERSION)-$(mbedtls_VERSION)
# The sources are known only once they are unpacked, hence the second make.
STOCK_MBEDTLS = $(patsubst $(MBEDTLS)/library/%.c,$(STOCK)/obj/%.o,$(wildcard $(MBEDTLS)/library/*.c))
STOCK_LIB := $(STOCK)/usr/local/lib

.PHONY: stock-sysroot
stock-sysroot: $(LIBRARY_SOURCES)
	@$(MAKE) -s $(STOCK)/.built
	@echo $(abspath $(STOCK))

$(STOCK)/obj/%.o:
	$(call say,CC) $(HOSTCC) -fPIE -I$(MBEDTLS)/include -c \
		$(wildcard $(MBEDTLS)/library/$*.c $(LZ4)/lib/$*.c) -o $@

$(STOCK)/.built: $(STOCK_MBEDTLS) $(STOCK)/obj/lz4.o
	mkdir -p $(STOCK_LIB) $(STOCK)/usr/local/include
	for folder in lib lib64 usr/lib usr/include; do ln -sfn /$$folder $(STOCK)/$$folder; done
	cp -R $(MBEDTLS)/include/mbedtls $(MBEDTLS)/include/psa $(LZ4)/lib/lz4.h $(STOCK)/usr/local/include
	ar rcs $(STOCK_LIB)/liblz4.a $(filter %/lz4.o,$^)
	ar rcs $(STOCK_LIB)/libmbedtls.a $(filter $(STOCK)/obj/ssl_%,$^)
	ar rcs $(STOCK_LIB)/libmbedx509.a $(filter $(STOCK)/obj/x509%,$^)
	ar rcs $(STOCK_LIB)/libmbedcrypto.a $(filter-out %/lz4.o $(STOCK)/obj/ssl_% $(STOCK)/obj/x509%,$^)
	touch $@
