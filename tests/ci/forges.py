"""Loopback servers that answer as GitHub's and GitLab's documentation says."""

import io
import json
import re
import threading
import time
import zipfile
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

NAME, NUMBER, TOKEN, BOT = "acme/infra", 42, "forge-secret", 900
SHA, PORTAL = "a" * 40, "https://portal.example"
PAGE = 2


@cache
def key(name):
    return rsa.generate_private_key(65537, 2048)


def ago(**time):
    return (datetime.now(UTC) - timedelta(**time)).isoformat()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return buffer.getvalue()


class Server:
    """`answer` returns a status, a body and perhaps headers. `faults` are answered first, once."""

    def __init__(self):
        self.requests, self.faults, server = [], {}, self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                server.requests.append((self.command, self.path, self.headers["Authorization"]))
                fault = next((f for f in server.faults if re.search(f, self.path)), None)
                status, body, *headers = server.faults.pop(fault, None) or server.answer(
                    self, json.loads(sent or "{}")
                )
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for header in ({"Content-Length": len(body)} | dict(*headers)).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = do_PUT = do_PATCH = respond  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Storage(Server):
    def __init__(self):
        super().__init__()
        self.files = {}

    def answer(self, request, _):
        return 200, self.files[int(request.path.strip("/"))]


class Forge(Server):
    def __init__(self):
        super().__init__()
        self.storage, self.ids, self.number = Storage(), count(1), NUMBER
        self.listed, self.pulls, self.comments, self.statuses = [], {}, {}, []

    def close(self):
        self.storage.close()
        super().close()

    def token(self, signer="issuer", algorithm="RS256", **claims):
        now = int(time.time())
        standard = {"iss": self.issuer, "aud": PORTAL, "iat": now, "nbf": now, "exp": now + 300}
        given = {k: v for k, v in (standard | self.claims | claims).items() if v is not None}
        return jwt.encode(given, key(signer), algorithm, {"kid": "one"})

    def answer(self, request, body):
        path = urlsplit(request.path).path
        if path.endswith("/openid-configuration"):
            return 200, {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/keys"}
        if path.endswith("/keys"):
            public = jwt.algorithms.RSAAlgorithm.to_jwk(key("issuer").public_key(), as_dict=True)
            return 200, {"keys": [public | {"kid": "one", "use": "sig"}]}
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        for route, reply in self.routes(request, body).items():
            if match := re.fullmatch(route, f"{request.command} {path.removeprefix(self.api)}"):
                return reply(*match.groups())
        return 404, {"message": "Not Found"}

    def page(self, request, items, wrap=lambda items: items):
        number = int(parse_qs(urlsplit(request.path).query).get("page", [1])[-1])
        link = {"Link": f'<{self.url}{request.path}&page={number + 1}>; rel="next"'}
        return (
            200,
            wrap(items[(number - 1) * PAGE :][:PAGE]),
            link if items[number * PAGE :] else {},
        )

    def redirect(self, number):
        if int(number) not in self.storage.files:
            return self.gone, {"message": "Artifact has expired"}
        return 302, b"", {"Location": f"{self.storage.url}/{number}"}

    def comment(self, text, number=None, by=BOT):
        if number and int(number) not in self.comments:
            return 404, {"message": "Not Found"}
        number = int(number or next(self.ids))
        self.comments[number] = {"id": number, "body": text, self.author_field: {"id": by}}
        return 200, self.comments[number]

    def texts(self):
        return [comment["body"] for comment in self.comments.values()]

    def states(self):
        return [status["state"].replace("failed", "failure") for status in self.statuses]

    def status(self, sha, body):
        self.statuses.append(body | {"sha": sha})
        return 201, {"id": next(self.ids)}


class GitHub(Forge):
    kind, api, gone, author_field, id_claim = "github", "/api/v3", 410, "user", "repository_id"
    claims = {
        "repository_id": str(NUMBER), "ref": "refs/heads/main", "event_name": "push",
        "actor": "author", "sha": SHA, "run_id": "5",
    }  # fmt: skip
    on_request = {"ref": "refs/pull/7/merge", "event_name": "pull_request", "head_ref": "tags"}

    def __init__(self):
        super().__init__()
        self.issuer, self.runs = f"{self.url}/_services/token", {}

    def pull_request(self, number, state="open"):
        self.pulls[number] = {
            "number": number, "title": "Tag it", "user": {"id": 1, "login": "author"},
            "state": "open" if state == "open" else "closed", "updated_at": ago(),
            "merged_at": ago() if state == "merged" else None,
        }  # fmt: skip

    def artifact(self, data, on="request", name="plans", size=None, expired=False, made=None):
        number = next(self.ids)
        self.pull_request(7)
        self.runs[number] = {
            "event": {"default": "schedule", "branch": "push", "tag": "push"}.get(on, "pull_request"),
            "head_branch": "tags" if on in ("request", "branch") else "main", "head_sha": SHA,
            "head_repository": {"id": NUMBER + (on == "fork")}, "actor": {"id": 2, "login": "pusher"},
            "pull_requests": [{"number": 7}] * (on == "request"),
        }  # fmt: skip
        self.listed.insert(0, {
            "id": number, "name": name, "size_in_bytes": size or len(data), "expired": expired,
            "created_at": made or ago(), "workflow_run": {"id": number},
        })  # fmt: skip
        self.storage.files[number] = data
        return number

    def routes(self, request, body):
        repo, closed = f"/repos/{NAME}", [p for p in self.pulls.values() if p["state"] == "closed"]
        return {
            "GET /user": lambda: (200, {"id": BOT}),
            f"GET {repo}": lambda: (200, {"id": self.number, "full_name": NAME}),
            f"GET {repo}/actions/artifacts": lambda: self.page(
                request, self.listed, lambda items: {"artifacts": items}
            ),
            rf"GET {repo}/actions/artifacts/(\d+)/zip": self.redirect,
            rf"GET {repo}/actions/runs/(\d+)": lambda n: (200, self.runs[int(n)]),
            f"GET {repo}/pulls": lambda: self.page(request, closed),
            rf"GET {repo}/pulls/(\d+)": lambda n: (200, self.pulls[int(n)]),
            f"GET {repo}/issues/7/comments": lambda: self.page(request, [*self.comments.values()]),
            f"POST {repo}/issues/7/comments": lambda: self.comment(body["body"]),
            rf"PATCH {repo}/issues/comments/(\d+)": lambda n: self.comment(body["body"], n),
            rf"POST {repo}/statuses/(\w+)": lambda sha: self.status(sha, body),
        }


class GitLab(Forge):
    kind, api, gone, author_field, id_claim = "gitlab", "/api/v4", 404, "author", "project_id"
    claims = {
        "project_id": str(NUMBER), "ref": "main", "ref_type": "branch", "ref_protected": "true",
        "pipeline_source": "push", "user_login": "author", "sha": SHA, "job_id": "5",
    }  # fmt: skip
    on_request = {"ref": "tags", "ref_protected": "false", "pipeline_source": "merge_request_event"}

    def __init__(self):
        super().__init__()
        self.issuer = self.url

    def pull_request(self, number, state="open", fork=False):
        self.pulls[number] = {
            "iid": number, "title": "Tag it", "author": {"id": 1, "username": "author"},
            "state": state, "updated_at": ago(), "source_branch": "tags",
            "source_project_id": NUMBER + fork,
        }  # fmt: skip

    def artifact(self, data, on="request", name="plans", size=None, expired=False, made=None):
        number = next(self.ids)
        request = 8 if on == "fork" else 7
        self.pull_request(request, fork=on == "fork")
        refs = {"default": "main", "tag": "main", "branch": "tags"}
        self.listed.insert(0, {
            "id": number, "name": name, "ref": refs.get(on, f"refs/merge-requests/{request}/head"),
            "tag": on == "tag", "created_at": made or ago(), "user": {"id": 2, "username": "pusher"},
            "pipeline": {"sha": SHA, "source": "push" if on in refs else "merge_request_event"},
            "artifacts": [] if expired else [{"file_type": "archive", "size": size or len(data)}],
            "artifacts_expire_at": ago(days=1 if expired else -1),
        })  # fmt: skip
        self.storage.files[number] = data
        return number

    def status(self, sha, body):
        if body["state"] == "pending" and self.states()[-1:] == ["pending"]:
            return 400, {"message": "Cannot transition status via :enqueue from :pending"}
        return super().status(sha, body)

    def routes(self, request, body):
        repo, notes = f"/projects/{NUMBER}", f"/projects/{NUMBER}/merge_requests/7/notes"
        closed = [p for p in self.pulls.values() if p["state"] == "closed"]
        return {
            "GET /user": lambda: (200, {"id": BOT}),
            f"GET {repo}": lambda: (200, {"id": self.number, "path_with_namespace": NAME}),
            f"GET {repo}/jobs": lambda: self.page(request, self.listed),
            rf"GET {repo}/jobs/(\d+)/artifacts": self.redirect,
            f"GET {repo}/merge_requests": lambda: self.page(request, closed),
            rf"GET {repo}/merge_requests/(\d+)": lambda n: (200, self.pulls[int(n)]),
            f"GET {notes}": lambda: self.page(request, [*self.comments.values()]),
            f"POST {notes}": lambda: self.comment(body["body"]),
            rf"PUT {notes}/(\d+)": lambda n: self.comment(body["body"], n),
            rf"POST {repo}/statuses/(\w+)": lambda sha: self.status(sha, body),
        }
