# SPDX-License-Identifier: MIT
# The exports against the viewers that read them. See docs/internals/exports.md.

VIEWER_TOOLS := $(PYTEST_TOOLS) node:nodejs go:golang-go tshark:tshark \
	/usr/share/perl5/Devel/NYTProf/flamegraph.pl:libdevel-nytprof-perl

.PHONY: test-viewers perfetto

perfetto:
	@tests/viewers/install $(CACHE)/perfetto

test-viewers: all perfetto ## the exports with the viewers' own readers, such as Perfetto's
	@board/make/need $(VIEWER_TOOLS)
	$(PYTEST) tests/viewers
