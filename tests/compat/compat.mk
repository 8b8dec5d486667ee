# SPDX-License-Identifier: MIT
# Today's build beside each released commit, which tests/compat/releases lists one to a line.

.PHONY: test-compat releases

$(CACHE)/releases/%/auxtap:
	@tests/compat/build $* $@ BOARD=$(HOST_BOARD) CACHE=$(abspath $(CACHE)) \
		DOWNLOADS=$(abspath $(DOWNLOADS))

# One after the other, because all of these builds unpack their libraries into the same cache.
releases: all
	@for commit in $$(cat tests/compat/releases); do \
		$(MAKE) -s $(CACHE)/releases/$$commit/auxtap || exit; done

test-compat: releases ## the files, agents and collectors of earlier releases with today's
	@board/make/need $(PYTEST_TOOLS)
	$(PYTEST) tests/compat
