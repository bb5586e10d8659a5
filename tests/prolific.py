"""A local stand-in for Prolific's API, with its documented paging, units and failures.

Where the documentation is silent, it takes the less convenient reading.
`tests/site/test_prolific_contract.py` makes the same checks of it and of the live service.
"""

import json
import re
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN, STUDY, CODE = "secret-token", "study1", "C0DE"
NOT_FOUND = 404, {"error": "Not found"}


class FakeProlific(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v1/"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.submissions, self.batches, self.refuses = {}, {}, set()
        # The reward is in cents. The currency belongs to the workspace, and None hides its balance.
        self.reward, self.currency = 100, "USD"
        self.has_funds = True
        self.status_past_the_last_page = 400
        # Each request's method, path and query.
        self.requests = []
        # Called after a bonus is paid. If it returns true, the reply is never sent.
        self.after_paying = lambda: False
        self.down = False

    def arrive(self, study=STUDY):
        """A new submission. Returns what Prolific adds to the study's link."""
        id = f"s{len(self.submissions)}"
        self.submissions[id] = {"id": id, "participant": f"p{id}", "study_id": study, "parent_study_id": None}
        self.submissions[id] |= {"status": "ACTIVE", "entered_code": None, "bonus_payments": []}
        return {"PROLIFIC_PID": f"p{id}", "STUDY_ID": study, "SESSION_ID": id}

    def answer(self, method, path, query, body):
        self.requests.append((method, path, query))
        routes = {
            "GET users/me/": lambda: (200, {"id": "researcher1", "email": "researcher@example.org"}),
            f"GET studies/{STUDY}/": self.study,
            "GET projects/project1/": lambda: (200, {"id": "project1", "workspace": "workspace1"}),
            "GET workspaces/workspace1/balance/": self.balance,
            "GET submissions/": lambda: self.page(query),
            r"GET submissions/(\w+)/": self.submission,
            r"POST submissions/(\w+)/transition/": lambda id: self.transition(id, body),
            "POST submissions/bonus-payments/": lambda: self.prepare_bonuses(body),
            r"POST bulk-bonus-payments/(\w+)/pay/": self.pay,
        }
        for pattern, route in routes.items():
            if found := re.fullmatch(pattern, f"{method} {path}"):
                return route(*found.groups())
        return NOT_FOUND

    def study(self):
        return 200, {
            "id": STUDY,
            "status": "ACTIVE" if self.submissions else "UNPUBLISHED",
            "project": "project1",
            "reward": self.reward,
            "completion_codes": [{"code": CODE, "code_type": "COMPLETED", "actions": []}],
        }

    def balance(self):
        return (200, {"currency_code": self.currency}) if self.currency else (403, {"error": "Forbidden"})

    def page(self, query):
        # A server may hold a page to fewer rows than were asked for.
        size, page = min(20, int(query.get("page_size", 20))), int(query.get("page", 1))
        rows = [each for each in self.submissions.values() if each["study_id"] == query["study"]]
        listed = [
            {
                "id": each["id"],
                "participant_id": each["participant"],
                "status": each["status"],
                "study_code": each["entered_code"],
                "time_taken": each.get("time_taken"),
            }
            for each in rows[(page - 1) * size : page * size]
        ]
        if listed or page == 1:
            return 200, {"results": listed}
        return self.status_past_the_last_page, {"error": "Invalid page"}

    def submission(self, id):
        return (200, self.submissions[id]) if id in self.submissions else NOT_FOUND

    def transition(self, id, body):
        if id not in self.submissions:
            return NOT_FOUND
        submission = self.submissions[id]
        explained = len(body.get("message", "")) >= 100 and body.get("rejection_category")
        may_be_rejected = explained and submission["status"] != "APPROVED"
        if id in self.refuses or (body["action"] == "REJECT" and not may_be_rejected):
            return 400, {"error": "That cannot be done to this submission"}
        submission["status"] = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[body["action"]]
        return 200, submission

    def prepare_bonuses(self, body):
        """It takes whole pounds or dollars, in the study's currency, and answers in cents."""
        lines = (line.split(",") for line in body["csv_bonuses"].splitlines())
        amounts = {id: int(Decimal(amount) * 100) for id, amount in lines}
        if strangers := [
            id for id in amounts if self.submissions.get(id, {}).get("study_id") != body["study_id"]
        ]:
            return 400, {"error": f"These did not take part: {strangers}"}
        batch = f"b{len(self.batches)}"
        self.batches[batch] = amounts
        total = sum(amounts.values())
        return 201, {"id": batch, "study": body["study_id"], "amount": total, "total_amount": 1.33 * total}

    def pay(self, batch):
        """A repeat pays again."""
        if not self.has_funds:
            return 400, {"error": "Insufficient funds"}
        for id, cents in self.batches[batch].items():
            self.submissions[id]["bonus_payments"].append(cents)
        return None if self.after_paying() else (202, {})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.down or self.headers["Authorization"] != f"Token {TOKEN}":
            reply = 503 if self.server.down else 401, {}
        else:
            reply = self.server.answer(
                self.command,
                url.path.removeprefix("/api/v1/"),
                dict(parse_qsl(url.query)),
                json.loads(body or "{}"),
            )
        if reply:
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
