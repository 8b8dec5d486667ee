# SPDX-License-Identifier: MIT
# The files of board/packaging/fleet against the real servers. See docs/fleet.md.

.PHONY: test-fleet fleet-servers

fleet-servers:
	@tests/fleet/install $(CACHE)/fleet

test-fleet: all fleet-servers ## board/packaging/fleet with HAProxy, rclone, SeaweedFS, ClickHouse and Prometheus
	@board/make/need $(PYTEST_TOOLS) ss:iproute2
	$(PYTEST) tests/fleet
