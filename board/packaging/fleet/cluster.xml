<?xml version="1.0"?>
<!-- SPDX-License-Identifier: MIT -->
<!-- /etc/clickhouse-server/config.d/auxtap.xml, on every shard. -->
<!-- Old releases need this root element, and current ones still take it. -->
<yandex>
	<remote_servers>
		<auxtap>
			<shard>
				<replica><host>192.0.2.21</host><port>9000</port></replica>
			</shard>
			<shard>
				<replica><host>192.0.2.22</host><port>9000</port></replica>
			</shard>
		</auxtap>
	</remote_servers>
</yandex>
