-- SPDX-License-Identifier: MIT
-- Nodes with failed completions in the last seven days.
SELECT agent, requester, device, status, count() AS failures, max(time) AS latest
FROM auxtap.tlps
WHERE status NOT IN ('', 'SC') AND time >= now() - INTERVAL 7 DAY
GROUP BY agent, requester, device, status
ORDER BY failures DESC, agent, requester, status
