-- SPDX-License-Identifier: MIT
-- What each node lost, and why. The sums leave out the gaps of unknown size.
SELECT agent, cause, count() AS gap_count,
    sum(ifNull(bytes, 0)) AS lost_bytes,
    sum(ifNull(records, 0)) AS lost_records,
    countIf(isNull(bytes) OR isNull(records)) AS of_unknown_size
FROM auxtap.gaps
GROUP BY agent, cause
ORDER BY lost_bytes DESC, lost_records DESC, agent, cause
