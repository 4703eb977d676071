"""Attachments, and the storage on another host from which GitHub serves them and its logs."""

import re
import secrets
import uuid

from harness.forges.github_records import SITE
from harness.forges.server import Response

ASSETS = "/user-attachments/assets/"


class Files:
    """A part of the class GitHub."""

    def attach(self, subject, content):
        path = f"{ASSETS}{uuid.uuid4()}"
        self._assets[path] = self, content
        self.comment(subject, f'<img width="9" alt="shot.png" src="https://{SITE}{path}" />')

    def _signed_address(self, content):
        signature = secrets.token_hex(8)
        self._stored[signature] = content
        return f"{self.storage.url}/file?jwt={signature}&expires=300"

    def _redirect_to_storage(self, content):
        return Response(302, headers={"Location": self._signed_address(content)})

    def _answer_storage(self, request):
        assert "Authorization" not in request.headers, "the token has left the forge"
        assert set(request.query) == {"jwt", "expires"}, request.query_text
        return Response(200, self._stored[request.query["jwt"]])

    def _answer_asset(self, request):
        """Of all tokens, the site takes only a classic one."""
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        forge, content = self._assets.get(request.path, (None, None))
        if forge and forge.public:
            assert not token, "a public attachment needs no token"
        elif not (forge and self.scopes and self.accepts(token)):
            return Response(404, b"Not Found")
        return self._redirect_to_storage(content)

    def _render(self, token, order):
        """Renders one image, and signs its address if the token may see the repository."""
        address = re.fullmatch(r"!\[\w*\]\((\S+)\)", order["text"])[1]
        forge, content = self._assets.get(address.removeprefix(f"https://{SITE}"), (None, None))
        if forge and order["mode"] == "gfm" and self.reaches(token, forge.repository):
            address = self._signed_address(content).replace("&", "&amp;")
        page = f'<p><a href="{address}"><img src="{address}" alt="image"></a></p>'
        return Response(200, page.encode(), {"Content-Type": "text/html;charset=utf-8"})
