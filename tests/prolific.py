"""A local stand-in for Prolific's API, with its documented paging, units and failures."""

import json
import re
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN, STUDY, CODE = "secret-token", "study1", "C0DE"


class FakeProlific(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v1/"
        self.submissions, self.batches, self.refuses = {}, {}, set()
        # Called after a bonus is paid. If it returns true, the reply is never sent.
        self.after_paying = lambda: False
        self.down = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def arrive(self, study=STUDY):
        """A new submission. Returns what Prolific adds to the study's link."""
        id = f"s{len(self.submissions)}"
        self.submissions[id] = {"id": id, "participant": f"p{id}", "study_id": study, "parent_study_id": None}
        self.submissions[id] |= {"status": "ACTIVE", "entered_code": None, "bonus_payments": []}
        return {"PROLIFIC_PID": f"p{id}", "STUDY_ID": study, "SESSION_ID": id}

    def answer(self, path, query, body):
        if path == "submissions/":
            # A server may hold a page to fewer rows than were asked for.
            size, page = min(20, int(query.get("page_size", 20))), int(query.get("page", 1))
            rows = [s for s in self.submissions.values() if s["study_id"] == query["study"]]
            listed = [
                {
                    "id": s["id"],
                    "participant_id": s["participant"],
                    "status": s["status"],
                    "study_code": s["entered_code"],
                    "time_taken": s.get("time_taken"),
                }
                for s in rows[(page - 1) * size : page * size]
            ]
            return (200, {"results": listed}) if listed or page == 1 else (404, {})
        if path == "submissions/bonus-payments/":
            amounts = {
                id: int(Decimal(amount) * 100)
                for id, amount in (line.split(",") for line in body["csv_bonuses"].splitlines())
            }
            self.batches[batch := f"b{len(self.batches)}"] = amounts
            return 201, {
                "id": batch,
                "amount": sum(amounts.values()),
                "total_amount": 1.33 * sum(amounts.values()),
            }
        if found := re.fullmatch(r"bulk-bonus-payments/(\w+)/pay/", path):
            for id, cents in self.batches[found[1]].items():
                self.submissions[id]["bonus_payments"].append(cents)
            return None if self.after_paying() else (202, {})
        if not (submission := self.submissions.get(path.split("/")[1])):
            return 404, {"error": "Not found"}
        if path.endswith("/transition/"):
            explained = len(body.get("message", "")) >= 100 and body.get("rejection_category")
            if submission["id"] in self.refuses or (body["action"] == "REJECT" and not explained):
                return 400, {"error": "That cannot be done to this submission"}
            submission["status"] = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[body["action"]]
        return 200, submission


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.down or self.headers["Authorization"] != f"Token {TOKEN}":
            reply = 503 if self.server.down else 401, {}
        else:
            reply = self.server.answer(
                url.path.removeprefix("/api/v1/"), dict(parse_qsl(url.query)), json.loads(body or "{}")
            )
        if reply:
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
