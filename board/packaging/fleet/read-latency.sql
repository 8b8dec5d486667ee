-- SPDX-License-Identifier: MIT
-- Read latency in ticks, by the vendor and device ID of the device that asked.
SELECT model, uniqExact(agent) AS nodes, count() AS reads,
    quantileExactWeighted(0.5)(assumeNotNull(latency_ticks), 1) AS p50,
    quantileExactWeighted(0.99)(assumeNotNull(latency_ticks), 1) AS p99,
    max(latency_ticks) AS slowest
FROM auxtap.tlps
WHERE paired = 1 AND status = 'SC' AND model != ''
GROUP BY model
ORDER BY p99 DESC, model
