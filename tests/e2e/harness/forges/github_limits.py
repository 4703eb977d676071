"""GitHub's hourly limit, and the conditional requests that do not count against it."""

import hashlib
import json
from collections import Counter
from dataclasses import replace

from harness.forges.github_records import error
from harness.forges.server import Response


class RateLimit:
    """No test lasts for an hour, so there is one window."""

    def __init__(self):
        self.limit = 5000
        self.charged = Counter()  # GraphQL has its own count, beside `core`.
        self._reset = None

    def metered(self, request, resource, now, answer):
        """Returns what `answer` gives, or says that nothing has changed or nothing is left."""
        self._reset = self._reset or int(now) + 3600
        if self.charged[resource] >= self.limit:
            return error(403, "API rate limit exceeded.", self._headers(resource))
        response = answer()
        if request.method == "GET" and response.status == 200:
            tag = f'W/"{hashlib.sha256(json.dumps(response.body).encode()).hexdigest()}"'
            if request.headers["If-None-Match"] == tag:
                return Response(304, headers={"ETag": tag} | self._headers(resource))
            response = replace(response, headers=response.headers | {"ETag": tag})
        self.charged[resource] += 1
        return replace(response, headers=response.headers | self._headers(resource))

    def _headers(self, resource):
        return {
            "X-RateLimit-Limit": self.limit,
            "X-RateLimit-Remaining": max(self.limit - self.charged[resource], 0),
            "X-RateLimit-Used": self.charged[resource],
            "X-RateLimit-Reset": self._reset,
            "X-RateLimit-Resource": resource,
        }
